"""Seats GNU Backgammon at a table: it is asked for a hint on each play and cube decision."""

import base64
import os
import re
import shutil
import subprocess
from collections import Counter

GAME = "backgammon"
PROGRAM = shutil.which("gnubg", path=os.pathsep.join([*os.get_exec_path(), "/usr/games"]))
if not PROGRAM:
    raise SystemExit("This bot needs GNU Backgammon: the program gnubg was not found.")


def match_id(view):
    """The score, the cube and the dice, as fields of so many bits from the lowest up."""
    owner = view["cube_owner"]
    fields = [
        ((view["cube"] or 1).bit_length() - 1, 4),
        (3 if owner is None else owner, 2),
        (view["on_roll"], 1),
        (view["crawford"], 1),
        (1, 3),  # A game is being played.
        (view["on_roll"], 4),  # Asked before a double, it gives the answer to one too.
        *((die, 3) for die in view["dice"]),
        *((points, 15) for points in (view["match"], *view["score"])),
        (not view.get("jacoby"), 1),
    ]
    key = 0
    for value, bits in reversed(fields):
        key = key << bits | value
    return base64.b64encode(key.to_bytes(9, "little")).decode()


def hint(view):
    commands = [
        f"set cube use {'on' if view['cube'] else 'off'}",
        f"set matchid {match_id(view)}",
        f"set board {view['position']}",
        "hint 1\n",
    ]
    return subprocess.check_output(
        [PROGRAM, "--tty", "--quiet", "--no-rc", "--lang=C"],
        input="\n".join(commands),
        stderr=subprocess.STDOUT,
        text=True,
    )


def effect(steps, hits):
    """What a play does, whatever its order: how each point's count changes, and where it hits."""
    change = Counter(end for _, end in steps)
    change.subtract(start for start, _ in steps)
    return {point: count for point, count in change.items() if count}, hits


def read_play(text):
    """The effect of a play such as `bar/22* 13/11(2) 8/5*/2`."""
    steps, hits = [], set()
    for word in text.replace("bar", "25").replace("off", "0").split():
        path, _, times = word.rstrip(")").partition("(")
        points = [int(point.rstrip("*")) for point in path.split("/")]
        steps += [(points[0], points[-1])] * int(times or 1)
        hits |= {int(point) for point in re.findall(r"(\d+)\*", path)}
    return effect(steps, hits)


def decide(update):
    view, legal = update["view"], update["legal"]
    if len(legal) == 1:
        return legal[0]
    said = hint(view)
    if view["phase"] == "play":
        wanted = read_play(re.search(r"1\. \w+ \d-ply +(.*?) +(?:Eq\.|MWC):", said)[1])
        theirs = view["checkers"][1 - view["seat"]]
        for play in legal:
            hits = {end for _, end in play["steps"] if end and theirs[24 - end] == 1}
            if effect(play["steps"], hits) == wanted:
                return play
    # It gives no advice on a cube that is of no use.
    found = re.search(r"Proper cube action: (.*)", said)
    advice = found[1].lower() if found else ""
    if view["phase"] == "roll":
        return {"do": "double" if re.match("(optional )?(re)?double", advice) else "roll"}
    if view.get("beavered"):
        return {"do": "take"}
    if "beaver" in advice and {"do": "beaver"} in legal:
        return {"do": "beaver"}
    return {"do": "drop" if "pass" in advice else "take"}
