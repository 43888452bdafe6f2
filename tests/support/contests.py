"""Contests for tests, played in this process or by the command."""

import json
import subprocess
import textwrap
from functools import cache

from cardd.server.arena.contest import Contest, Limits
from cardd.server.arena.entrants import read_entrants
from cardd.server.arena.referee import play_stint
from cardd.server.arena.results import Retirements
from cardd.server.arena.standings import Standings, final_standings
from cardd.server.catalog import Catalog
from support.cardd_process import SCRIPTS

catalog = cache(Catalog.installed)


def contest_of(game, *bots, deals=1, seats=2, seed=1, options=(), **limits):
    """Unless `limits` say otherwise, no clock runs out, however busy the machine is."""
    hosted = catalog()[game]
    return Contest(
        version="",
        game=game,
        rules_version=hosted.game.version,
        material=hosted.material,
        options=dict(options, **hosted.game.contest_options),
        entrants=read_entrants([str(bot) for bot in bots], hosted.bots),
        seats=seats,
        deals=deals,
        stint=deals,
        limits=Limits(**{"startup": 600, "move": 600} | limits),
        seed=seed,
    )


def stint_of(contest, index=0):
    return play_stint(contest, catalog()[contest.game], index)


def standings_of(contest, stints):
    standings = Standings(contest, catalog()[contest.game])
    for stint in stints:
        standings.add(stint)
    return final_standings(standings, catalog()[contest.game], stints)


def played(contest):
    """The standings after every stint, with bots retired as the command would."""
    hosted, retirements, stints = catalog()[contest.game], Retirements(), []
    for index in range(contest.stints):
        stints.append(play_stint(contest, hosted, index, retirements.retired))
        for game in stints[-1].games:
            retirements.note(game)
    return standings_of(contest, stints)


def write_bot(path, body="pass", top=""):
    """`body` runs at each decision, before the first legal action is returned."""
    body = textwrap.indent(f"{body}\nreturn update['legal'][0]", "    ")
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"def decide(update):\n{body}\nimport os, random, sys, time\n{top}\n")
    return path


def command(*words):
    if words[0] != "replay":
        words = *words, "--start-timeout", 600, "--move-time", 600
    return [SCRIPTS / "cardd", "arena", *map(str, words)]


def arena(*words, **settings):
    return subprocess.run(command(*words), capture_output=True, text=True, check=False, **settings)


def arena_json(*words, **settings):
    done = arena(*words, "--json", **settings)
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
    return json.loads(done.stdout)
