"""Every `sh`, `console` and `python` block in the docs runs, and every flag that they name exists.

A new block is found by itself. If it needs a file or a smaller count, say so in `NEEDS`.
"""

import gzip
import json
import os
import re
import shutil
import sysconfig
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import click
import pytest

from cardd.client.cli import cardc
from cardd.server.catalog import Catalog
from cardd.server.cli import cardd
from cardd.server.tools import arena
from support.cardd_process import CarddProcess
from support.docs_examples import ROOT, Example, Scratch, examples_in
from support.startup.loopback_only import refuse_the_network

PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for pattern in ("README.md", "CONTRIBUTING.md", "docs/**/*.md")
    for path in sorted(ROOT.glob(pattern))
}
STORED = ROOT / "tests" / "stored"
BOT = re.compile(r"(?m)^GAME = ")  # such a block is saved as mybot.py
# A server of the test's own stands in for each of these.
ADDRESS = re.compile(r"\b(localhost|\d+\.\d+\.\d+\.\d+)(:\d+)?\b")

# A command: why it cannot run here, the file that covers it, and the words there that do.
NOT_RUN = {
    r"make .*": ("It installs packages. Its target must exist.", ".ci/run", "make test"),
    r"pip install (\.|'\.\[\w+\]')": ("It needs an index.", ".ci/check-installs", "check folder"),
    r"pip install \./examples/pig": ("It needs an index.", ".ci/check-installs", "examples/pig"),
    r"cardc connect": ("It browses the LAN.", "tests/test_discovery.py", "find_the_server"),
    r"python -m train\.holdem .*|cp build/holdem/.*": (
        "It sorts buckets for a minute before the first round.",
        "tests/games/poker/test_holdem_trainer.py",
        "test_a_checkpoint_resumes",
    ),
    r"sudo -u postgres create(user|db) .*": (
        "It changes the system's own PostgreSQL.",
        "tests/support/postgres.py",
        "CREATE DATABASE",
    ),
    r"export CARDD_DB=.*|cardd --port 700[12] &": (
        "It needs that database, and fixed ports.",
        "tests/server/test_fleet.py",
        "test_a_game_its_chat_its_rating_and_its_rematch",
    ),
    r"cardd \w+ --data DIR --db .*": (
        "It needs that database.",
        "tests/server/test_fleet.py",
        "test_a_copy_holds_everything",
    ),
}
OTHER_PROGRAMS_FLAGS = {"--checkJs", "--strict", "--owner", "--pwprompt", "--with"}


def improved_bot(scratch):
    *_, bot = (
        each.code for each in examples_in(PAGES["docs/bots/writing.md"]) if BOT.search(each.code)
    )
    for name in ("mybot.py", "handed_in/ana/bot.py", "handed_in/bo/bot.py"):
        scratch.write(name, bot)


def stored_games(scratch):
    database = Path(scratch.variables["CARDD_DATA"], "cardd.sqlite3")
    scratch.write(database, gzip.decompress((STORED / "first.sqlite3.gz").read_bytes()))


def finished_backgammon():
    games = json.loads(gzip.decompress((STORED / "first.json.gz").read_bytes()))
    return next(game["room"] for game in games if game["game"] == "backgammon" and game["result"])


def records(scratch):
    stored_games(scratch)
    for sample in (ROOT / "tests" / "support" / "docs_samples").iterdir():
        shutil.copy(sample, scratch.folder)


def backup(scratch):
    stored_games(scratch)
    scratch.check(Example("sh", "cardd backup FILE"))
    scratch.write("OLD/tls.pem", "")


def installed_pig(scratch):
    pig = shutil.copytree(ROOT / "examples" / "pig", scratch.site, dirs_exist_ok=True)
    project = tomllib.loads((pig / "pyproject.toml").read_text())["project"]
    info = scratch.site / "pig-1.0.dist-info"
    scratch.write(info / "METADATA", "Name: pig\nVersion: 1.0\n")
    target = project["entry-points"]["cardd.games"]["pig"]
    scratch.write(info / "entry_points.txt", f"[cardd.games]\npig = {target}\n")


def trainer(scratch):
    (scratch.folder / "core/kernels/backgammon").mkdir(parents=True)
    (scratch.folder / "train").symlink_to(ROOT / "train")
    scratch.variables["PATH"] += os.pathsep + os.environ["PATH"]  # for the C compiler
    # Optimising takes longer than the one round that is trained.
    scratch.write("cc.sh", f'exec {sysconfig.get_config_var("CC")} "$@" -O0 -g0')
    scratch.variables["CC"] = f"sh {scratch.folder / 'cc.sh'}"


class Needs(NamedTuple):
    prepare: Callable = lambda scratch: None
    swaps: tuple = ()  # what the page says, and what is run in its place
    varying: str = ""  # matches the output that is not compared
    then: tuple = ()  # commands that the page describes in words


NEEDS = {
    "docs/bots/arena.md": Needs(
        improved_bot,
        swaps=(
            ("cardd arena tricks", "cardd arena tricks --games 2"),
            ("cardd arena memory", "cardd arena memory --games 2"),
            ("--games 20000", "--games 2"),
            ("--seats 6", "--seats 3 --games 3"),
            ("class 17", "class 2"),
        ),
        # So few games give other figures, which leaves the headings.
        varying=r"^(?!Tricks|Each| +bot ).*\n|\d+ (deals?)?| ",
    ),
    "docs/contributors/backgammon-engine.md": Needs(
        trainer, swaps=(("/tmp/nets", "nets"), ("--minutes 100", "--minutes 0.001"))
    ),
    "docs/bots/writing.md": Needs(
        swaps=(
            ("--games 20 --tables 4", "--games 2 --tables 2"),
            ("mybot.py easy hard", "mybot.py hard --games 2"),
            ("games=6, tables=3", "games=2, tables=2"),
        ),
        varying=r"^\w{4}:|won|drew|lost|\d+",
    ),
    "docs/host/hosting.md": Needs(backup),
    "docs/bots/learning.md": Needs(then=("cardc bot mybot.py localhost --name learner",)),
    "docs/authors/plugins.md": Needs(installed_pig),
    "docs/player/replay.md": Needs(records, swaps=(("KQ7F", finished_backgammon()),)),
}


def runnable(page):
    return [
        example
        for example in examples_in(PAGES[page])
        if not any(re.fullmatch(command, example.code) for command in NOT_RUN)
    ]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with CarddProcess(tmp_path_factory.mktemp("docs")) as process:
        yield process


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if runnable(page)])
def test_a_pages_examples_run(page, tmp_path, request):
    needs, scratch = NEEDS.get(page, Needs()), Scratch(tmp_path)
    # A swap that no longer fits would leave a long run at its full length.
    assert [written for written, _ in needs.swaps if written not in PAGES[page]] == []
    needs.prepare(scratch)
    for example in (*runnable(page), *(Example("sh", command) for command in needs.then)):
        code = example.code
        for written, run in needs.swaps:
            code = code.replace(written, run)
        code = ADDRESS.sub(lambda _: request.getfixturevalue("server").address, code)
        if BOT.search(code):
            scratch.write("mybot.py", code)
        scratch.check(example._replace(code=code), needs.varying)


@pytest.mark.parametrize("page", NEEDS)
def test_no_swap_is_stale(page):
    code = "\n".join(example.code for example in runnable(page))
    assert code
    assert [written for written, _ in NEEDS[page].swaps if written not in code] == []


@pytest.mark.parametrize("command", NOT_RUN)
def test_what_is_not_run_is_still_in_the_docs_and_is_covered(command):
    examples = [example for page in PAGES.values() for example in examples_in(page)]
    assert any(re.fullmatch(command, example.code) for example in examples)
    _, cover, words = NOT_RUN[command]
    assert words in (ROOT / cover).read_text("utf-8")


def test_every_make_target_and_extra_exists():
    targets = re.findall(r"(?m)^([a-z-]+):", (ROOT / "Makefile").read_text())
    text = "\n".join(PAGES.values())
    named = re.findall(r"`make\s([a-z][\w-]*)", text)
    for example in examples_in(text):
        named += re.findall(r"^make (\S+)", example.code)
    assert named
    assert set(named) - set(targets) == set()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = re.findall(r"pip install '?(?:\.|cardd)\[(\w+)\]", text)
    assert set(extras) - set(project["optional-dependencies"]) == set()


def test_every_command_exists():
    commands = {
        f"{group.name} {name}"
        for group in (cardd, cardc)
        for name in group.list_commands(click.Context(group))
    }
    named = {
        (page, command)
        for page, text in PAGES.items()
        for code in (
            *(f"`{example.code}" for example in examples_in(text)),
            *re.findall(r"`card[cd] (?!listening)[^`]*`", text),
        )
        for command in re.findall(r"^`(card[cd] [a-z][a-z-]*)", code)
    }
    assert {each for each in named if each[1] not in commands} == set()


def flags_of(command, *words):
    with command.make_context(command.name, list(words), resilient_parsing=True) as context:
        for parameter in context.command.get_params(context):
            yield from (*parameter.opts, *parameter.secondary_opts)
        if isinstance(command, click.Group):
            for name in command.list_commands(context):
                yield from flags_of(command.get_command(context, name))


def test_every_flag_exists():
    # Given a tool, `cardd` loads no game and leaves the log alone.
    flags = {*flags_of(cardd, "arena"), *flags_of(cardc), *flags_of(arena.command, "replay")}
    for hosted in Catalog.installed():
        flags |= {*flags_of(arena.command, hosted.game.name)}
        flags |= {f"--{file.flag}" for file in hosted.game.local_files}
    for folder in ("bench", "tests/fuzz", "train"):
        for script in (ROOT / folder).rglob("*.py"):
            declared = r'(?:click\.option|add_argument)\(\s*"(--[\w-]+)"'
            flags |= {*re.findall(declared, script.read_text("utf-8"))}
    named = {
        (page, flag)
        for page, text in PAGES.items()
        for flag in re.findall(r"(?<![\w-])--[a-z][\w-]*", text)
    }
    assert {each for each in named if each[1] not in flags | OTHER_PROGRAMS_FLAGS} == set()
    assert {flag for _, flag in named} >= OTHER_PROGRAMS_FLAGS


@pytest.mark.parametrize(
    ("language", "block", "fault"),
    [
        ("sh", "true\nfalse | cat  # fails", "false | cat"),
        ("sh", "git status", "not found"),
        ("sh", "cat ../bin/python", "leaves the folder"),
        ("console", "$ echo 1\n2", "printed\n1"),
        ("console", "$ echo 'cardd: no'\ncardd: no", "echo"),
        ("python", "print(1 + 1)  # 3", "AssertionError: 2"),
        ("python", "two = 1 + 1  # 3", "beside an expression"),
        ("python", "import sys; sys.audit('socket.bind', None, ('', 0))", "may not use"),
        ("bash", "true", "write sh"),
    ],
)
def test_a_wrong_example_fails(tmp_path, language, block, fault):
    scratch = Scratch(tmp_path)
    with pytest.raises(AssertionError, match=re.escape(fault)):
        for example in examples_in(f"```{language}\n{block}\n```\n"):
            scratch.check(example)


@pytest.mark.parametrize("address", [("127.0.0.1", 7000), ("192.0.2.1", 80)])
def test_the_hook_refuses_an_address(address):
    with pytest.raises(SystemExit):
        refuse_the_network("socket.connect", (None, address))
