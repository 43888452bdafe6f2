"""One player's requests about tournaments, whether they ask by message or from a page."""

import itertools
from collections.abc import Mapping
from functools import partial
from typing import Any

import msgspec
import trio

from cardd.core.tournament import director, freezeout
from cardd.core.tournament.state import Entrant, Progress, Terms, Tournament
from cardd.protocol import messages
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.text import quote, same_name, tidy_name
from cardd.server.rooms.client import RoomClient
from cardd.server.table import bot_name, new_tournament_code
from cardd.server.tournaments.coordinator import Coordinator, Coordinators
from cardd.server.tournaments.terms import read_terms

_MOST_UNFINISHED = 16
_TRIES_AT_EACH_LENGTH = 3


class TournamentClient:
    """Checks who may ask for what, and hands each change to the tournament's coordinator."""

    def __init__(self, coordinators: Coordinators, rooms: RoomClient) -> None:
        self.coordinators = coordinators
        self._rooms, self._lobby, self._player = rooms, rooms.lobby, rooms.player

    async def create(self, request: messages.CreateTournament) -> str:
        """The code of a new tournament."""
        lobby, store = self._lobby, self._lobby.store.tournaments
        hosted, password = lobby.catalog[request.game], await self._rooms.hash(request.password)
        terms = read_terms(hosted, lobby.settings, self._player, request, password)
        if await store.count_hosted(self._player) >= _MOST_UNFINISHED:
            raise RefusalError(
                f"You host {_MOST_UNFINISHED} unfinished tournaments, which is the limit.",
                Code.LIMIT,
            )
        t = Tournament(Progress(), [terms])
        if not request.watch:
            director.register(t, await self._entrant(terms, request.setup, request.entropy))
        for level in request.bots or ():
            self._register_bot(level, t)
            await trio.lowlevel.checkpoint()
        for tries in itertools.count():
            code = new_tournament_code(tries // _TRIES_AT_EACH_LENGTH)
            if await store.add(code, t):
                break
        lobby.note_change_for(set())
        return code

    async def run(self, request: messages.ToTournament) -> None:
        coordinator = self.coordinators[request.tournament]
        if isinstance(request, messages.Register):
            await self._register(coordinator, request)
        elif not isinstance(request, messages.Standings):
            await coordinator.change(partial(self._change, coordinator, request))

    async def _register(self, coordinator: Coordinator, request: messages.Register) -> None:
        terms, known = await coordinator.read(lambda t: (t.terms, t.entrant(self._player)))
        if terms.password and not known and self._player != terms.host:
            await self._rooms.check_password(request.password, terms.password, "tournament")
        entrant = await self._entrant(terms, request.setup, request.entropy)
        await self.coordinators[coordinator.code].change(lambda t: director.register(t, entrant))

    async def _entrant(
        self, terms: Terms, setup: Mapping[str, Any] | None, entropy: str | int | None
    ) -> Entrant:
        standing = await self._lobby.store.results.standing(terms.game, self._player)
        hosted = self._lobby.catalog[terms.game]
        options = msgspec.convert(terms.options, hosted.game.options_type)
        return Entrant(
            0,
            self._player,
            setup=hosted.setup_to_store(options, setup),
            entropy="" if entropy is None else str(entropy),
            seed=standing.rating if standing else Entrant(0, "").skill.rating,
        )

    def _register_bot(self, level: str | None, t: Tournament) -> None:
        hosted = self._lobby.catalog[t.terms.game]
        level = level or hosted.usual_bot
        hosted.check_bot(level)
        director.register(t, Entrant(0, bot_name(level, t.by_name), level))

    def _change(
        self, coordinator: Coordinator, request: messages.ToTournament, t: Tournament
    ) -> None:
        player = self._player
        match request:
            case messages.AgreeToDeal():
                return freezeout.agree_to_deal(t, _named(t, player), request.agree)
            case messages.Withdraw() if (
                request.name is None or _named(t, request.name).name == player
            ):
                return director.withdraw(t, _named(t, player), by_host=False)
            case messages.ResumeTournament() if coordinator.is_stalled and player != t.terms.host:
                return director.overrule_pause(t, _named(t, player))
        if player != t.terms.host:
            raise RefusalError(f"Only the host, {t.terms.host}, may do that.", Code.NOT_ALLOWED)
        if t.progress.status == "over" and not isinstance(request, messages.Correct):
            raise RefusalError("That tournament is over.", Code.NOT_ALLOWED)
        match request:
            case messages.StartTournament():
                director.start(t)
            case messages.PauseTournament() | messages.ResumeTournament():
                director.set_paused(t, isinstance(request, messages.PauseTournament))
            case messages.EndTournament():
                director.end(t)
            case messages.RegisterBot():
                self._register_bot(request.level, t)
            case messages.Withdraw(name=str(name)):
                director.withdraw(t, _named(t, name), by_host=True)
            case messages.Correct():
                winner = None if request.winner is None else _named(t, request.winner)
                director.correct(t, request.number, winner)
        return None


def _named(t: Tournament, typed: str) -> Entrant:
    name = tidy_name(typed)
    alike = (entrant for entrant in t.entrants.values() if same_name(entrant.name, name))
    if entrant := t.entrant(name) or next(alike, None):
        return entrant
    raise RefusalError(f"{quote(name)} is not in that tournament.", Code.BAD_NAME)
