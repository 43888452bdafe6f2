"""A debug game: a scenario's position, undo, stepping, conjuring and reloading."""

import json

import msgspec
import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from cardd.core.chance import Chance, derive_key
from cardd.core.codec import Codec
from cardd.core.conformance import check_game
from cardd.core.game import RefusalError
from cardd.core.games.pikcards import Pikcards
from cardd.core.games.pikcards.rules import engine, events
from cardd.core.games.pikcards.rules.actions import (
    END_TURN,
    Conjure,
    NextStep,
    Play,
    Reload,
    StepNights,
    Undo,
)
from cardd.core.games.pikcards.rules.debugger import MOVES_KEPT
from cardd.core.games.pikcards.rules.options import Options, Setup
from cardd.core.games.pikcards.rules.state import Debugger
from cardd.core.match import Match
from cardd.protocol.cells import fits
from cardd.protocol.scene import Log, Scene
from cardd.server.cli import cardd
from support.wire import serving

GAME = Pikcards()
NEWT = {"name": "Newt", "energy": 1, "attack": 1, "health": 4}
SCENARIO = {
    "player": {
        "hand": ["Red Pikmin"],
        "starting_hand_num": -1,
        "health": 30,
        "energy": 9,
        "minions": [
            {"card": "red bulborb", "lane": 1, "health": 5, "items": ["Nectar"]},
            {"card": "Mitite Nest", "lane": 2, "health": 1},
        ],
        "areas": [{"card": "Base Camp", "lane": 1}],
    },
    "cpu": {
        "health": 12,
        "minions": [
            {"card": "Fiery Bulblax", "lane": 1},
            {"card": "Emperor Bulblax", "lane": 2, "attack": 2, "health": 20},
            {"card": "Male Sheargrub", "lane": 5, "buried": True},
        ],
    },
    "starting_player": 0,
    "current_day": 3,
    "time": 7,
}
DEBUG_MOVES = [Undo(), StepNights(True), NextStep(), Conjure("Goolix"), Reload(json.dumps([NEWT]))]


def start(scenario=SCENARIO, game=GAME):
    return Match.start(game, Options(scenario=scenario), [Setup()] * 2, derive_key(1))[0]


def play(match, *actions):
    """The match after these moves, stored and read back after each, and all their events."""
    codec, told = Codec(match.game), []
    for action in actions:
        match, move = match.play(match.deciding[0], action)
        match = codec.decode_match(codec.encode_match(match), match.key)
        assert codec.decode_move(codec.encode_move(move)).action == action
        told += [each.event for each in move.told]
    return match, told


def position(match):
    return replace(match.state, debugger=Debugger())


def minion(match, seat, lane):
    return match.sight(0).view.lanes[lane].minions[seat]


def test_a_scenario_sets_the_table_and_sets_nothing_off():
    match = start()
    view, bulborb, emperor = match.sight(0).view, minion(match, 0, 0), minion(match, 1, 1)
    assert [(s.health, s.max_health, s.energy) for s in view.sides] == [(30, 30, 9), (12, 20, 3)]
    assert (view.time, view.round, view.lanes[0].area.name) == (7, 3, "Base Camp")
    assert (bulborb.attack, bulborb.health, bulborb.max_health) == (4 + 1, 5 + 2, 6 + 2)
    assert (emperor.attack, emperor.health, minion(match, 1, 4).buried) == (2, 20, True)
    assert not any(isinstance(event, events.Triggered) for event in match.events(0))


def test_placed_cards_replace_what_simulated_rounds_left():
    minions = [{"card": "Goolix", "lane": lane} for lane in (1, 2)]
    sides = {side: {"minions": minions} for side in ("player", "cpu")}
    field = start(sides | {"num_lanes": 2, "current_day": 7, "simulate_days": True}).state.field
    assert [piece.name for piece in field.values() if piece.kind != "area"] == ["Goolix"] * 4


@pytest.mark.parametrize(
    ("side", "fault"),
    [
        (
            {"minions": [{"card": "Nectar", "lane": 1}]},
            "minions[0].card: the kind must be `minion`",
        ),
        ({"minions": [{"card": "Goolix", "lane": 6}]}, "minions[0].lane: the last lane is 5"),
        ({"minions": [{"card": "Goolix", "lane": 0}]}, "minions[0].lane: must be a whole number"),
        ({"minions": [{"card": "Goolix", "lane": 1}] * 2}, "minions[1].lane: cpu.minions[0] is in"),
        ({"minions": [{"card": "Golix", "lane": 1}]}, 'minions[0].card: unknown card "Golix": did'),
        (
            {"minions": [{"card": "Mitite Nest", "lane": 1, "items": ["Nectar"]}]},
            'minions[0].items: "Mitite Nest" has room for 0, not 1',
        ),
        ({"areas": [{"card": "Goolix", "lane": 1}]}, "areas[0].card: the kind must be `area`"),
        ({"health": 0}, "health: must be a whole number from 1"),
    ],
)
def test_a_faulty_position_is_refused_with_its_place(side, fault):
    with pytest.raises(RefusalError) as refusal:
        GAME.check_options(Options(scenario={"cpu": side}), 2)
    assert f"cpu.{fault}" in refusal.value.message


@pytest.mark.parametrize("action", DEBUG_MOVES, ids=repr)
def test_no_other_game_takes_a_move_of_the_debugger(action):
    match = start(None)
    for _ in range(3):
        with pytest.raises(RefusalError, match="only in a debug game"):
            match.play(match.deciding[0], action)
        match, _ = play(match, match.legal(match.deciding[0])[0])
    assert match.sight(0).view.debug is None


def test_undo_goes_back_one_own_move_at_a_time_with_all_that_followed():
    first = start()
    second, _ = play(first, Conjure("goolix"))
    third, _ = play(second, Play(2, 3))
    assert minion(third, 0, 3).name == "Goolix"
    # The other seat has both the Afternoon and the next Morning.
    match, _ = play(third, END_TURN, END_TURN, END_TURN)
    for earlier in third, second, first:
        match, _ = play(match, Undo())
        assert position(match) == position(earlier)
    with pytest.raises(RefusalError, match="no move left"):
        play(match, Undo())


def test_the_history_is_bounded():
    match = start({"player": {"health": 999}, "cpu": {"health": 999}})
    for _ in range(MOVES_KEPT + 5):
        match, _ = match.play(match.deciding[0], END_TURN)
    assert len(match.state.debugger.past) == MOVES_KEPT


def test_a_night_in_steps_is_the_same_night_with_one_trigger_or_exchange_in_each():
    dusk, _ = play(start(), StepNights(True), END_TURN)
    match, told = play(dusk, END_TURN)
    key, steps = match.state.debugger.pause.key, []
    assert (match.deciding, match.legal(0)) == ([0], [END_TURN])
    finished, _ = play(match, NextStep(), END_TURN)
    while paused := match.sight(0).view.debug.paused:
        match, step = play(match, NextStep())
        acting = [e for e in step if isinstance(e, events.Triggered | events.Damaged)]
        assert paused.card == (acting[0].card if paused.on else acting[0].source)
        assert sum(isinstance(event, events.Triggered) for event in step) == bool(paused.on)
        steps.append(paused.on)
        told += step
    assert steps[:5] == [None, "takes_damage", "takes_damage", "takes_damage", None]
    whole, at_once = engine.apply(position(dusk), 1, END_TURN, GAME.library, Chance(key))
    assert position(match) == position(finished) == whole
    assert [e for e in told if not isinstance(e, events.Paused)] == [t.event for t in at_once]
    assert any(isinstance(event, events.Summoned) for event in told), "so chance was used"


def test_a_paused_night_can_be_undone_and_takes_no_other_move():
    morning, _ = play(start(), StepNights(True))
    paused, _ = play(morning, END_TURN, END_TURN, NextStep())
    for action in Play(0, 3), Conjure("Goolix"), Reload("[]"), StepNights(False):
        with pytest.raises(RefusalError, match="night is paused"):
            play(paused, action)
    assert play(paused, Undo())[0].state == morning.state
    for bot in GAME.bot_levels().values():
        assert bot(paused.sight(0), paused.bot_chance(0)) == END_TURN


def test_reloaded_cards_change_on_the_field_and_outlast_undo():
    def newt(**changes):
        return Reload(json.dumps([NEWT | changes]))

    match, _ = play(start(), newt(), Conjure("Newt"), Play(2, 3), Conjure("Newt"))
    match, _ = play(match, newt(attack=5, health=2, time=3, traits=["swarm"]))
    assert match.sight(0).view.hand[2].time == 3
    match, _ = play(match, Undo())
    found = minion(match, 0, 3)
    assert (found.attack, found.health, found.traits) == (5, 2, ("swarm",))
    assert "Newt" not in GAME.library.cards
    for bot in GAME.bots.values():
        match.play(0, bot(match.sight(0), match.bot_chance(0)))
    for action, reason in [
        (newt(kind="item", attack=0, health=0), "keeps its `kind`"),
        (newt(name="NEWT"), "another card of this name"),
        (newt(onion="Nobody", traits=["passive"]), 'unknown card "Nobody"'),
        (Reload("{"), "Bad cards"),
        (Reload("3"), "must be a list"),
        (Reload(" " * 50_000), "at most 48 KiB"),
    ]:
        with pytest.raises(RefusalError, match=reason):
            play(match, action)


def test_the_tools_can_be_typed():
    match = start()
    for words, action in [
        ("Step on", StepNights(True)),
        ("conjure  whiptongue", Conjure("Whiptongue Bulborb")),
        ("undo", Undo()),
        ("end turn", END_TURN),
        ("end turn", END_TURN),
        ("next", NextStep()),
        ("", NextStep()),
        ("finish", END_TURN),
    ]:
        assert GAME.parse(match.stage(match.deciding[0], "AB"), words) == action
        match, _ = play(match, action)
    assert match.state.round == 4
    assert GAME.parse(start(None).stage(0, "AB"), "conjure goolix") is None


def test_a_full_table_fits_with_the_tools():
    side = {
        "hand": ["Nectar"] * 10,
        "minions": [{"card": "Goolix", "lane": lane + 1} for lane in range(9)],
    }
    match = start({"player": side, "cpu": side, "num_lanes": 9, "starting_player": 0})
    for moves in (), (StepNights(True), END_TURN, END_TURN):
        body, prompt = GAME.scene(play(match, *moves)[0].stage(0, ["W" * 24] * 2))
        assert fits(
            Scene(page="", stamp=0, title="", body=body, log=Log([]), prompt=prompt), 80, 24
        )


@pytest.mark.slow
def test_a_debug_game_conforms():
    check_game(GAME, options={"scenario": SCENARIO}, bots=("easy", "random"), games=1)


async def test_reload_reads_the_hosts_file_and_the_game_outlives_that_file(tmp_path):
    file = tmp_path / "cards.json"
    file.write_text(json.dumps({"cards": [NEWT]}))
    async with serving(tmp_path / "data", GAME) as server:
        server.service.lobby.catalog.add_host_files("cards", [file])
        options = {"scenario": SCENARIO}
        code, _ = await server.table("ana", game="pikcards", bots=["easy"], options=options)
        ana = await server.player("ana", scenes=True)
        await ana.do("open", page=f"table/{code}")
        await ana.do("typed", text="conjure newt")
        assert "No card has changed" in (await ana.refused("typed", text="reload"))[1]
        file.write_text(json.dumps({"cards": [NEWT | {"atack": 3}]}))
        _, message = await ana.refused("typed", text="reload")
        assert message.startswith('cards.json: Bad card set: cards[0] (card "Newt"): unknown key')
        file.write_text(json.dumps({"cards": [NEWT | {"attack": 7}]}))
        await ana.do("pick", widget="reload", stamp=ana.scene["stamp"])
        await ana.do("typed", text="newt 4")
        assert server.service.lobby.catalog["pikcards"].game.library["Newt"].attack == 1
    file.unlink()
    async with serving(tmp_path / "data", GAME) as server:
        ana = await server.player("ana")
        await ana.do("join", room=code)
        assert ana.update["view"]["lanes"][3]["minions"][0]["attack"] == 7
        await ana.act(**msgspec.to_builtins(Undo()))
        await ana.do("resign", room=code)
        export = (await ana.do("export", room=code, format="jsonl"))["text"]
    (file := tmp_path / "game.jsonl").write_text(export)
    assert CliRunner().invoke(cardd, ["replay", str(file)]).exit_code == 0
