"""The address `play/GAME`, which seats a player against house bots with no form to fill in."""

from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec.structs import asdict

from cardd.core.options import read_typed, show_value
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.messages import Create, Open, SeatRequest, explain
from cardd.server.catalog import HostedGame
from cardd.server.pages.forms import (
    SetupPage,
    asks_for_setup,
    create_table,
    options_form,
    whole_setup,
)
from cardd.server.pages.page import Navigator, Page


async def play_at_once(
    screen: Navigator, hosted: HostedGame, request: Open, state: Mapping[str, str]
) -> Page | None:
    """Seats the player against house bots, or gives the page that must come first.

    Asked for with nothing else, it goes back to their unfinished game of that kind. A `state` is
    that of its own setup page, which is being reopened.
    """
    request = _with_state(request, state)
    game, player, people = hosted.game, screen.client.player, request.people
    brought, chosen = screen.brought(hosted), options_form(screen, hosted, request.options)
    options = chosen.values
    if not (state or options or request.setup or request.seats or request.bots):
        for table in await screen.client.lobby.tables_of(player):
            if (table.game, table.status, len(table.people)) == (game.name, "playing", people):
                await screen.enter(table.code, SeatRequest(watch=True))
                return None

    bots = request.bots or [hosted.usual_bot]
    seats = request.seats
    if seats is None and (request.bots or people > 1):
        seats = max(len(request.bots or ()) + people, game.min_seats)
    seats = seats or game.default_seats
    hosted.read_options(options, seats)
    # The last level that was named takes the seats that are left.
    bots = [*(request.bots or []), *bots[-1:] * (seats - people - len(request.bots or []))]
    if people + len(bots) > seats:
        raise RefusalError(
            f"{people + len(bots)} players do not fit in {seats} seats.", Code.BAD_OPTIONS
        )

    async def sit(setup: dict[str, Any]) -> None:
        await create_table(
            screen,
            Create(
                game=game.name, options=options, setup=setup, seats=seats, bots=bots, clock=False
            ),
        )

    # Options that come from a file set the whole game up, and leave nothing to ask.
    if asks_for_setup(hosted, request.setup) and not brought.options:
        carried = chosen.state() | _as_state(request)
        return SetupPage(screen, hosted, f"play/{game.name}", request.setup, sit, carried)
    await sit(whole_setup(screen, hosted, read_typed(game.setup_type, request.setup)))
    return None


def _as_state(request: Open) -> dict[str, str]:
    """The seats that a `play/GAME` asks for, for an address."""
    asked = {"seats": request.seats, "bots": request.bots, "people": request.people}
    if request.people == 1:
        del asked["people"]
    return {name: show_value(value) for name, value in asked.items() if value}


def _with_state(request: Open, state: Mapping[str, str]) -> Open:
    """The request, with the seats and the options that an address holds."""
    fields: dict[str, Any] = {name: state[name] for name in ("seats", "people") if name in state}
    if "bots" in state:
        fields["bots"] = state["bots"].split(", ")
    prefix = "option:"
    if options := {k.removeprefix(prefix): v for k, v in state.items() if k.startswith(prefix)}:
        fields["options"] = options
    try:
        return msgspec.convert(asdict(request) | fields, Open, strict=False)
    except msgspec.ValidationError as error:
        raise RefusalError(f"Bad address: {explain(error)}", Code.BAD_REQUEST) from None
