"""A game from another package, found by its entry point."""

import os
import runpy
import subprocess
import tomllib
from pathlib import Path

import pytest

from cardd.server.catalog import Catalog
from support.cardd_process import SCRIPTS

PIG = Path(__file__).parents[1] / "examples" / "pig"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Declares entry points as pip would. `.ci/check-installs` tries pip itself."""

    def declare(**games):
        info = tmp_path / "site" / "plugin-1.0.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text("Metadata-Version: 2.1\nName: plugin\nVersion: 1.0\n")
        lines = ["[cardd.games]", *(f"{name} = {target}" for name, target in games.items())]
        (info / "entry_points.txt").write_text("\n".join(lines))
        monkeypatch.setenv("PYTHONPATH", f"{info.parent}:{PIG}", prepend=os.pathsep)
        for folder in (info.parent, PIG):
            monkeypatch.syspath_prepend(folder)
        return info.parent

    return declare


def test_the_example_conforms(install):
    install()
    runpy.run_path(str(PIG / "test_pig.py"))["test_pig_conforms"]()


def test_the_example_is_in_the_lobby_and_plays_to_its_end(install, monkeypatch):
    project = tomllib.loads((PIG / "pyproject.toml").read_text())["project"]
    install(**project["entry-points"]["cardd.games"])
    monkeypatch.setenv("CARDD_BOT_PAUSE", "0")
    lines = "pig\ngoal 10\nbots 1\ncreate\n" + "roll\nhold\n" * 60
    command = [SCRIPTS / "cardc", "play", "--plain", "--name", "Ana"]
    said = subprocess.run(command, input=lines, capture_output=True, text=True, check=True).stdout
    assert "Roll to add points" in said and "Random bot" in said and "Game over" in said
    assert "Leaderboard" in said and "Another device" not in said and "Join" not in said


def test_a_game_that_fails_to_load_is_named_and_the_rest_are_offered(install, caplog):
    folder = install(
        absent="nowhere:Game",
        quits="quitter:Game",
        odd="pathlib:Path",
        twin="cardd_odd:Twin",
        slash="cardd_odd:Slash",
        pig="cardd_pig:Pig",
    )
    (folder / "quitter.py").write_text("raise SystemExit('no')")
    (folder / "cardd_odd.py").write_text(
        "from cardd_pig import Pig\n"
        "class Twin(Pig): name = 'holdem'\n"
        "class Slash(Pig): name = 'a/b'\n"
    )
    catalog = Catalog.installed()
    assert "pig" in catalog and catalog["holdem"].game.title == "Texas hold'em"
    for name in ("absent", "quits", "odd", "twin", "slash"):
        assert f"The game {name} " in caplog.text
