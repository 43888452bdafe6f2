"""`cardd new-game` writes a package that works."""

import importlib
import runpy
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

from cardd.server.tools.new_game import command


@pytest.fixture
def new_game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda name: CliRunner().invoke(command, [name])


@pytest.mark.slow
@pytest.mark.parametrize(("typed", "name"), [("Oh Hell", "oh-hell"), ("state", "state")])
def test_the_package_loads_and_passes_its_test(new_game, monkeypatch, typed, name):
    assert f"cardc play {name}" in new_game(typed).output
    monkeypatch.syspath_prepend(name)
    project = tomllib.loads(Path(name, "pyproject.toml").read_text())["project"]
    module, cls = project["entry-points"]["cardd.games"][name].split(":")
    game = getattr(importlib.import_module(module), cls)()
    assert game.name == name and game.rules().startswith(f"# {typed.title()}\n")
    runpy.run_path(f"{name}/test_{module}.py")["test_the_game_conforms"](2)


@pytest.mark.parametrize(
    ("name", "reason"),
    [("../up", "cannot name"), ("", "cannot name"), ("Tricks", "installed"), ("mine", "exists")],
)
def test_a_name_that_cannot_be_had_is_refused_and_nothing_is_written(new_game, name, reason):
    Path("mine").mkdir()
    result = new_game(name)
    assert result.exit_code == 1 and reason in result.output
    assert list(Path().rglob("*")) == [Path("mine")]
