"""The games as PettingZoo environments."""

import warnings
from importlib import metadata
from pathlib import Path

import msgpack
import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from cardd.core.chance import Chance
from cardd.core.games.backgammon.rules import Play as CheckerPlay
from cardd.core.games.poker.rules.moves import Raise
from cardd.core.pettingzoo import Encoding, GameEnv, env
from support.guess import GuessGame, Ponder

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    from pettingzoo.test import api_test, seed_test

GAMES = ["backgammon", "holdem", "memory", "omaha", "pikcards", "triad", "tricks"]
TABLES = [
    *((game, {}) for game in GAMES),
    ("backgammon", {"options": {"cube": True, "match": 3}}),
    ("hearts", {"options": {"goal": 1}}),
    ("spades", {"options": {"goal": 1}, "bots": ["random"]}),
    ("holdem", {"seats": 6, "options": {"hands": 5, "rebuy": True, "ante": 1}}),
    ("holdem", {"bots": ["random"]}),
    ("memory", {"seats": 1, "options": {"pairs": 3}}),
    ("pikcards", {"options": {"num_lanes": 2}, "bots": ["random"]}),
    ("triad", {"seats": 3, "options": {"size": 4, "rules": "classic", "elemental": True}}),
    ("triad", {"options": {"rules": "classic", "sudden_death": True, "open": True}}),
    ("tricks", {"options": {"trumps": True, "exchange": True, "hands": 2}}),
]
tables = pytest.mark.parametrize(("game", "settings"), TABLES)


def decisions(table, seeds):
    """Plays at random, and stops before each step."""
    dice = np.random.default_rng(0)
    for seed in seeds:
        table.reset(seed=seed)
        while not table.terminations[table.agent_selection]:
            seen = table.observe(table.agent_selection)
            yield seen
            table.step(dice.choice(np.flatnonzero(seen["action_mask"])))


@tables
# Its own environments with masks draw this advice too.
@pytest.mark.filterwarnings("ignore:Observation space for each agent probably")
@pytest.mark.filterwarnings("ignore:Action mask numpy array is all zeros")
@pytest.mark.filterwarnings("ignore:Observation is not a NumPy array")
def test_pettingzoos_own_tests(game, settings):
    api_test(env(game, **settings), num_cycles=200)
    seed_test(lambda: env(game, **settings), num_cycles=50)


def reachable(encoding, sight, begun=()):
    for number, move in encoding.choices(sight, begun).items():
        assert 0 <= number < len(encoding.actions)
        yield from [move] if move else reachable(encoding, sight, (*begun, number))


@tables
def test_the_numbers_reach_every_legal_move_and_no_other(game, settings):
    table = env(game, **settings)
    for count, _ in zip(range(60), decisions(table, range(20)), strict=False):
        match, sight = table._match, table._sight
        if table._begun or match.over or len(sight.legal) > 60:
            continue

        def outcome(move, match=match, sight=sight):
            after = match.play(sight.seat, move)[0]
            return after.state.position if isinstance(move, CheckerPlay) else move

        reached = set(map(outcome, reachable(table._encoding, sight)))
        legal = set(map(outcome, sight.legal))
        assert legal <= reached, count
        assert all(isinstance(move, Raise) for move in reached - legal)


@tables
def test_an_observation_holds_no_secret(game, settings):
    table = env(game, **settings)
    for count, _ in zip(range(40), decisions(table, range(9)), strict=False):
        match, sight = table._match, table._sight
        for seat, agent in enumerate(table.possible_agents):
            seen = table.observe(agent)
            assert table.observation_space(agent).contains(seen)
            assert seen["action_mask"].any() == (agent == table.agent_selection)
            state = match.game.disguise(match.state, seat, Chance(bytes([count])))
            table._match = twin = replace(match, state=state)
            table._sight = twin.sight(sight.seat)
            assert (table.observe(agent)["observation"] == seen["observation"]).all()
            table._match, table._sight = match, sight


@pytest.mark.parametrize("game", GAMES)
def test_each_step_changes_what_is_seen_and_the_rewards_add_up_to_nothing(game):
    table = env(game)
    seen = [one["observation"].tobytes() for one in decisions(table, [3])]
    assert all(map(bytes.__ne__, seen, seen[1:]))
    ranks, rewards = table._match.standing().ranks, list(table.rewards.values())
    assert sum(rewards) == 0
    assert np.sign(rewards[0]) == ranks[1] - ranks[0]


def test_the_raise_sizes_from_a_pot_of_15_with_5_to_call():
    table = env("holdem")
    table.reset(seed=1)
    raises = {
        table.action_names[n]: move.to for n, move in table._choices.items() if type(move) is Raise
    }
    assert raises == {
        "least raise": 20,
        "raise by 3/4 pot": 25,
        "raise by 1 pot": 30,
        "raise by 3/2 pot": 40,
        "raise by 2 pot": 50,
        "all in": 1000,
    }
    folder = table.agent_selection
    assert table.observe(folder)["observation"][table.layout["cards"]].sum() == 2
    table.step(table.action_names.index("fold"))
    assert table.rewards[folder] == -0.5


def test_a_hand_that_the_house_folds_at_once_is_an_episode_of_one_step():
    table = env("holdem", bots=["random"])
    seed = next(seed for seed in range(99) if table.reset(seed) or table._match.over)
    assert [seen["action_mask"].sum() for seen in decisions(table, [seed])] == [1]
    assert table.last()[1] == 0.5


def test_a_seed_fixes_the_episodes_after_it_and_they_differ():
    def hands(table):
        return [table.reset(seed) or table._match.key for seed in (5, None, None)]

    assert hands(env("tricks")) == hands(env("tricks"))
    assert len(set(hands(env("tricks")))) == 3


@tables
def test_a_policy_as_a_bot_sees_and_does_what_it_did_in_training(game, settings):
    table = env(game, **settings)
    table.reset(seed=2)
    seen, told, shown = [], [], 0

    def policy(observation):
        seen.append(observation)
        return np.flatnonzero(observation["action_mask"])[-1]

    decide, seats = table.bot(policy), [{}] * table._match.seats
    for agent in table.agent_iter(60):
        if table.terminations[agent]:
            break
        if agent == "player_0" and not table._begun:
            seq, events = table._match.seq(0), table._match.events(0)
            told, shown = events[max(len(events) - (seq - shown), 0) :], seq
            sight = msgspec.structs.replace(table._match.sight(0), events=told)
            update = msgpack.unpackb(msgspec.msgpack.encode(sight))
            action = decide(update | {"room": "A", "seats": seats})
        observation = table.observe(agent)
        number = np.flatnonzero(observation["action_mask"])[-1]
        if agent == "player_0":
            assert (seen.pop(0)["observation"] == observation["observation"]).all()
            assert seen or action == msgspec.to_builtins(table._choices[number])
        table.step(number)
    assert shown


@pytest.mark.parametrize("action", [-1, 10**6, None, 1.5, "fold", 3])
def test_a_forbidden_action_is_refused_and_changes_nothing(action):
    table = env("holdem")
    table.reset(seed=1)
    match = table._match
    with pytest.raises(ValueError, match="is not legal now"):
        table.step(action)
    assert table._match is match


@pytest.mark.parametrize(
    ("game", "settings", "words"),
    [
        ("triks", {}, 'Did you mean "tricks"'),
        ("tricks", {"seats": 3}, "takes 2 players, not 3"),
        ("memory", {"options": {"pair": 3}}, 'Did you mean "pairs"'),
        ("memory", {"bots": ["hrad"]}, 'Did you mean "hard"'),
        ("memory", {"seats": 1, "bots": ["hard"]}, "at most 0"),
        ("triad", {"setups": [{}]}, "one entry for each"),
        ("triad", {"render_mode": "rgb_array"}, "no render mode"),
    ],
)
def test_a_table_that_cannot_be(game, settings, words):
    with pytest.raises(ValueError, match=words):
        env(game, **settings)


def test_the_page_on_learning_is_true():
    page = (Path(__file__).resolve().parents[2] / "docs/bots/learning.md").read_text("utf-8")
    for game, table in zip(GAMES, map(env, GAMES), strict=True):
        (size,) = table.observation_space("player_0")["observation"].shape
        assert f"| `{game}` | {size:,} | {len(table.action_names)} |" in page


def test_the_log_is_rendered():
    table = env("holdem", render_mode="ansi")
    table.reset(seed=1)
    table.step(0)
    assert "player_1 folded." in table.render()


class Numbers(Encoding):
    actions = tuple(map(str, range(100)))

    def steps(self, view, action):
        return (99 if isinstance(action, Ponder) else action.digit,)

    def features(self, sight, begun):
        yield "events", [len(sight.events) / 100]


def test_a_game_that_is_not_installed_is_given_with_an_encoding():
    table = GameEnv(GuessGame(), Numbers)
    assert list(decisions(table, [0]))
    assert table._match.over


def test_an_installed_plug_in_is_found_by_name_once_it_has_an_encoding(monkeypatch):
    entry = metadata.EntryPoint("guess", "support.guess:GuessGame", "cardd.games")
    monkeypatch.setattr(metadata, "entry_points", lambda group: [entry])
    with pytest.raises(ValueError, match="has no `encoding`"):
        env("guess")
    monkeypatch.setattr(GuessGame, "encoding", Numbers)
    table = env("guess")
    assert list(decisions(table, [0]))
    assert table._match.over
