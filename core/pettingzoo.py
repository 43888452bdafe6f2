"""Each game as a PettingZoo AEC environment. It needs the extra `cardd[pettingzoo]`."""

import operator
import os
from collections.abc import Callable, Mapping, Sequence
from importlib import metadata
from itertools import accumulate, chain
from typing import Any

import msgspec

from cardd.core.chance import derive_key
from cardd.core.codec import union
from cardd.core.encoding import Begun, Encoding
from cardd.core.game import Action, Event, Range, RefusalError, Sight
from cardd.core.match import AnyGame, Match
from cardd.core.options import read_options, read_setup, unknown

try:
    import numpy as np
    from gymnasium import spaces
    from numpy.typing import NDArray
    from pettingzoo import AECEnv  # type: ignore[import-untyped]
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError(
        f"cardd.core.pettingzoo needs {missing.name}. Install cardd with its extra: "
        "pip install '.[pettingzoo]'"
    ) from None

__all__ = ["Encoding", "GameEnv", "env"]

_ROOMS_REMEMBERED = 256

Observation = dict[str, NDArray[Any]]


def env(game: str, **settings: Any) -> "GameEnv":
    """An installed game, by name. `settings` are the keywords of `GameEnv`."""
    installed = {entry.name: entry for entry in metadata.entry_points(group="cardd.games")}
    if game.lower() not in installed:
        raise ValueError(unknown("game", game, installed))
    rules: AnyGame = installed[game.lower()].load()()
    if rules.encoding is None:
        raise ValueError(f"{rules.title} has no `encoding`. Give it one, or use GameEnv.")
    return GameEnv(rules, rules.encoding, **settings)


class GameEnv(AECEnv):  # type: ignore[misc]
    """An episode is one game. The agent `player_N` has the seat N, and house `bots` the last seats.

    `action_names` names each number, and `layout` each slice of an observation.
    """

    def __init__(
        self,
        game: AnyGame,
        encoding: type[Encoding[Any]],
        *,
        seats: int | None = None,
        options: Mapping[str, Any] | None = None,
        setups: Sequence[Mapping[str, Any] | None] | None = None,
        bots: Sequence[str] = (),
        render_mode: str | None = None,
    ) -> None:
        super().__init__()
        if seats is None:
            seats = min(max(game.min_seats, 2, len(bots) + 1), game.max_seats)
        self._game, self.render_mode = game, render_mode
        self.metadata = {"name": f"cardd_{game.name}_v0", "render_modes": ["ansi", "human"]}
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise ValueError(unknown("render mode", str(render_mode), ("ansi", "human")))
        self._options, self._setups = _read_table(
            game, {**encoding.usual_options, **(options or {})}, seats, setups
        )
        self._house = _house_bots(game, seats, bots)
        self._encoding = encoding(game, self._options, seats)
        self._key, self._episode = os.urandom(32), 0
        self._match = Match.start(game, self._options, self._setups, self._key)[0]
        self._begun: Begun = ()
        self._choices: Mapping[int, Action | None] = {}

        self.action_names = list(self._encoding.actions)
        runs = dict(self._encoding.features(self._match.sight(0), ()))
        ends = list(accumulate(map(len, runs.values())))
        self.layout = dict(zip(runs, map(slice, [0, *ends], ends), strict=False))
        self.possible_agents = [f"player_{seat}" for seat in range(seats - len(bots))]
        self.agents: list[str] = []
        count = len(self.action_names)
        self.action_spaces = {agent: spaces.Discrete(count) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, (ends[-1],), np.float32),
                action_mask=spaces.Box(0, 1, (count,), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: object = None) -> None:
        """A seed fixes this episode, and those that follow it without one."""
        if seed is not None:
            self._key, self._episode = derive_key("pettingzoo", seed), 0
        self._episode += 1
        key = derive_key(self._key, self._episode)
        self._match = Match.start(self._game, self._options, self._setups, key)[0]
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._skip_agent_selection = None
        self._next_decision()
        if self._match.over:
            # No episode may begin as ended, and dealing again would bias the rewards.
            self._sight, self._choices = self._match.sight(0), {0: None}

    def observe(self, agent: str) -> Observation:
        seat = self.possible_agents.index(agent)
        if self._choices and seat == self._sight.seat:
            return self._observation(self._sight, self._begun, self._choices)
        return self._observation(self._match.sight(seat), (), {})

    def step(self, action: int | None) -> None:
        """An action that the mask forbids is a `ValueError`, and changes nothing."""
        if not self.agents:
            raise ValueError("No episode is running. Call reset() first.")
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        number = self._allowed(action, self._choices)
        if (move := self._choices[number]) is not None:
            self._match = self._match.play(self._sight.seat or 0, move)[0]
            self._next_decision()
        elif not self._match.over:
            self._begun += (number,)
            self._choices = self._encoding.choices(self._sight, self._begun)
        if self._match.over:
            self._finish()

    def render(self) -> str | None:
        """The current deal, as the log tells it to a spectator."""
        names = [f"player_{seat}" for seat in range(self._match.seats)]
        events = self._match.events(None)
        lines = (line for event in events for line in self._game.narrate(event, names, None))
        text = "\n".join(line.text for line in lines)
        if self.render_mode != "human":
            return text
        print(text)
        return None

    def close(self) -> None:
        """There is nothing to release."""

    def bot(self, policy: Callable[[Observation], int]) -> Callable[[dict[str, Any]], Any]:
        """A policy as the `decide` of a bot, for tables with these options and so many seats."""
        game, encoding = self._game, self._encoding
        actions, events = (list[union(kinds)] for kinds in (game.action_types, game.event_types))  # type: ignore[misc]
        deals: dict[str, list[Event]] = {}

        def decide(update: dict[str, Any]) -> Any:
            if len(update["seats"]) != encoding.seats:
                raise ValueError(f"This policy is for tables of {encoding.seats}.")
            deal = deals[update["room"]] = deals.pop(update["room"], [])
            if len(deals) > _ROOMS_REMEMBERED:
                deals.pop(next(iter(deals)), None)
            for event in msgspec.convert(update["events"], events):
                deal[:] = [event] if event.opens_deal else [*deal, event]
            view = msgspec.convert(update["view"], game.view_type)
            ranges = msgspec.convert(update["ranges"], list[Range])
            legal = msgspec.convert(update["legal"], actions)
            sight = Sight(update["seat"], view, legal, ranges, deal)
            move, begun = self._formality(sight), Begun()
            while move is None:
                choices = encoding.choices(sight, begun)
                number = self._allowed(policy(self._observation(sight, begun, choices)), choices)
                move, begun = choices[number], (*begun, number)
            return msgspec.to_builtins(move)

        return decide

    def _next_decision(self) -> None:
        self._begun, self._choices = (), {}
        while not self._match.over:
            seat = self._match.deciding[0]
            self._sight = sight = self._match.sight(seat)
            move = self._formality(sight)
            if move is None and seat in self._house:
                move = self._house[seat](sight, self._match.bot_chance(seat))
            if move is None:
                self.agent_selection = self.possible_agents[seat]
                self._choices = self._encoding.choices(sight, ())
                return
            self._match = self._match.play(seat, move)[0]
        self.agent_selection = self.agents[0]

    def _finish(self) -> None:
        rewards = map(float, self._encoding.rewards(self._match.standing()))
        self.rewards = dict(zip(self.agents, rewards, strict=False))
        self._accumulate_rewards()
        self.terminations = dict.fromkeys(self.agents, True)
        self._choices = {}
        if self.render_mode == "human":
            self.render()

    def _formality(self, sight: Sight[Any, Action]) -> Action | None:
        only = sight.legal[0] if len(sight.legal) == 1 else None
        return only if isinstance(only, self._encoding.formalities) else None

    def _observation(
        self, sight: Sight[Any, Any], begun: Begun, choices: Mapping[int, object]
    ) -> Observation:
        runs = (run for _, run in self._encoding.features(sight, begun))
        numbers = np.fromiter(chain.from_iterable(runs), np.float32)
        mask = np.zeros(len(self.action_names), np.int8)
        mask[list(choices)] = 1
        return {"observation": numbers.clip(0, 1), "action_mask": mask}

    @staticmethod
    def _allowed(action: Any, choices: Mapping[int, object]) -> int:
        number = operator.index(action) if hasattr(action, "__index__") else None
        if number is None or number not in choices:
            raise ValueError(f"The action {action} is not legal now. These are: {sorted(choices)}.")
        return number


def _house_bots(game: AnyGame, seats: int, bots: Sequence[str]) -> dict[int, Any]:
    if isinstance(bots, str) or len(bots) >= seats:
        raise ValueError(f"bots is a list of at most {seats - 1} levels, such as ['easy'].")
    levels = game.bot_levels()
    for level in bots:
        if level not in levels:
            raise ValueError(unknown("bot", level, levels))
    return {seat: levels[level] for seat, level in enumerate(bots, seats - len(bots))}


def _read_table(
    game: AnyGame,
    given: Mapping[str, Any],
    seats: int,
    given_setups: Sequence[Mapping[str, Any] | None] | None,
) -> tuple[Any, list[Any]]:
    if given_setups is not None and len(given_setups) != seats:
        raise ValueError(f"setups needs one entry for each of the {seats} seats.")
    try:
        options = read_options(game, given, seats)
        setups = [read_setup(game, options, setup) for setup in given_setups or [None] * seats]
    except RefusalError as error:
        raise ValueError(error.message) from None
    return options, setups
