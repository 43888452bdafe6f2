"""The forms that lead to a seat: a new table's options, and a player's own setup."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from msgspec import inspect

from cardd.core.game import Picked
from cardd.core.options import Option, form_options, read_typed, show_value
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.messages import Clock, Create, Open, SeatRequest
from cardd.protocol.scene import AnyWidget, Column, Field, Pickable, Scene, Text
from cardd.server.catalog import HostedGame
from cardd.server.pages.help import help_scene
from cardd.server.pages.page import BACK, Navigator, Page, button
from cardd.server.settings import Settings

_MAX_CHOICES_FOR_A_NUMBER = 10


class Form:
    """Values for some options. Those that no form can show are carried along as they came."""

    def __init__(self, name: str, options: Mapping[str, Option], values: dict[str, Any]) -> None:
        self.name, self.options, self.values = name, options, values

    def __getitem__(self, name: str) -> Any:
        return self.values.get(name, self.options[name].default)

    def fields(self) -> list[AnyWidget]:
        return [self._field(option) for option in self.options.values()]

    def enter(self, picked: Picked) -> None:
        form, _, name = picked.widget.partition(":")
        if form == self.name and picked.text.strip():
            self.values[name] = self.options[name].read(picked.text)
        elif form == self.name:
            self.values.pop(name, None)

    def _field(self, option: Option) -> Field:
        choices, kind = option.choices, option.kind
        if isinstance(kind, inspect.IntType) and kind.ge is not None and kind.le is not None:
            numbers = range(kind.ge, kind.le + 1)
            choices = list(map(str, numbers)) if len(numbers) <= _MAX_CHOICES_FOR_A_NUMBER else []
        note = "optional" if isinstance(kind, inspect.StrType) else option.allowed
        value, secret = show_value(self[option.name]), option.name == "password"
        return Field(
            option.label,
            "•" * len(value) if secret else value,
            choices,
            secret=secret,
            note="" if choices else note,
            id=f"{self.name}:{option.name}",
            pick=Pickable(hint=option.help),
        )


class FormPage(Page):
    """Some forms, and a button that sends them."""

    submit_label: str

    def __init__(
        self, screen: Navigator, hosted: HostedGame, address: str, forms: list[Form]
    ) -> None:
        super().__init__(screen)
        self._hosted, self._address, self._forms = hosted, address, forms
        self._helping = False

    async def submit(self) -> None:
        raise NotImplementedError

    def draw(self) -> Scene:
        game = self._hosted.game
        if self._helping:
            return help_scene(f"{self._address}/rules", game)
        fields = [field for form in self._forms for field in form.fields()]
        submit = button("submit", self.submit_label, "enter", tone="good")
        parts: list[AnyWidget] = [
            Text(game.summary, "quiet"),
            Text(""),
            Column(fields, "start"),
            Text(""),
            submit,
        ]
        return Scene(
            page=self._address,
            stamp=0,
            title=f"{self.submit_label} · {game.title} · {self.player}",
            body=Column(parts, "start"),
            prompt=f"Change what you like, then choose {self.submit_label}.",
            menu=[button("help", "Rules", "?"), BACK],
            scrolls=True,
        )

    async def pick(self, picked: Picked, stamp: int) -> bool:
        if picked.widget == "submit":
            await self.submit()
        elif picked.widget == "back" and not self._helping:
            await self.screen.open("lobby")
        elif picked.widget in ("help", "back"):
            self._helping = picked.widget == "help"
        else:
            for form in self._forms:
                form.enter(picked)
        return False


class NewTablePage(FormPage):
    submit_label = "Create table"

    def __init__(self, screen: Navigator, hosted: HostedGame, request: Open) -> None:
        game = hosted.game
        self._table = Form("table", _table_options(hosted, screen.client.lobby.settings), {})
        if request.seats is not None:
            self._table.values["seats"] = request.seats
        if request.bots:
            self._table.values |= {"bots": len(request.bots), "bot_level": request.bots[0]}
        self._options = _options_form(screen, hosted, request.options)
        self._setup = _setup_form(screen, hosted, request.setup)
        super().__init__(
            screen, hosted, f"new/{game.name}", [self._table, self._setup, self._options]
        )

    async def submit(self) -> None:
        table, game = self._table, self._hosted.game
        self.screen.bot_level = table["bot_level"]
        request = Create(
            game=game.name,
            options=self._options.values,
            setup=self._setup.values,
            seats=table["seats"] if "seats" in table.options else game.default_seats,
            bots=[table["bot_level"]] * table["bots"],
            invite=[name for name in table["invite"].split(",") if name.strip()],
            password=table["password"],
            clock=Clock(table["move_time"], table["time_bank"])
            if {"move_time", "time_bank"} & table.values.keys()
            else None,
        )
        await _create(self.screen, request)


class SetupPage(FormPage):
    submit_label = "Sit down"

    def __init__(
        self,
        screen: Navigator,
        hosted: HostedGame,
        address: str,
        given: Mapping[str, Any] | None,
        sit: Callable[[dict[str, Any]], Awaitable[None]],
    ) -> None:
        self._setup, self._sit = _setup_form(screen, hosted, given), sit
        super().__init__(screen, hosted, address, [self._setup])

    async def submit(self) -> None:
        await self._sit(self._setup.values)


def asks_for_setup(hosted: HostedGame, given: Mapping[str, Any] | None) -> bool:
    return any(name not in (given or {}) for name in form_options(hosted.game.setup_type))


async def play_at_once(screen: Navigator, hosted: HostedGame, request: Open) -> Page | None:
    """Seats the player against house bots, or gives the page that must come first.

    Asked for with nothing else, it goes back to their unfinished game of that kind.
    """
    game, player, people = hosted.game, screen.client.player, request.people
    options = _options_form(screen, hosted, request.options).values
    if not (options or request.setup or request.seats or request.bots):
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
        await _create(
            screen,
            Create(
                game=game.name, options=options, setup=setup, seats=seats, bots=bots, clock=False
            ),
        )

    # Options that come from a file set the whole game up, and leave nothing to ask.
    if asks_for_setup(hosted, request.setup) and not screen.brought(hosted).options:
        return SetupPage(screen, hosted, f"play/{game.name}", request.setup, sit)
    await sit(_setup_form(screen, hosted, request.setup).values)
    return None


def _options_form(screen: Navigator, hosted: HostedGame, given: Mapping[str, Any] | None) -> Form:
    record_type = hosted.game.options_type
    values = (screen.brought(hosted).options or {}) | read_typed(record_type, given)
    return Form("option", form_options(record_type), values)


def _setup_form(screen: Navigator, hosted: HostedGame, given: Mapping[str, Any] | None) -> Form:
    game = hosted.game
    values = (screen.brought(hosted).setup or {}) | read_typed(game.setup_type, given)
    options = dict(form_options(game.setup_type))
    for name, choices in game.setup_choices(values).items():
        options[name] = options[name]._replace(kind=inspect.LiteralType(tuple(choices)))
    return Form("setup", options, values)


async def _create(screen: Navigator, request: Create) -> None:
    request.entropy = screen.entropy
    await screen.enter(await screen.client.create(request), request)


def _table_options(hosted: HostedGame, settings: Settings) -> dict[str, Option]:
    game = hosted.game
    seats = inspect.IntType(ge=game.min_seats, le=game.max_seats)
    bots = inspect.IntType(ge=0, le=game.max_seats - 1)
    seconds = inspect.IntType(ge=0, le=86_400)
    levels = inspect.LiteralType(tuple(hosted.bots))
    options = [
        Option("seats", "How many may sit at the table, bots too.", game.default_seats, seats),
        Option("bots", "House bots that sit down with you. You can add more later.", 0, bots),
        Option("bot_level", "How well those bots play.", hosted.usual_bot, levels),
        Option(
            "move_time",
            "Seconds for a move, if people play each other. 0 is no clock.",
            round(settings.move_time),
            seconds,
        ),
        Option(
            "time_bank",
            "Seconds more for each person, over the whole game.",
            round(settings.time_bank),
            seconds,
        ),
        Option(
            "invite", "Names to keep seats for, with commas between them.", "", inspect.StrType()
        ),
        Option(
            "password", "Newcomers must give it, unless they are invited.", "", inspect.StrType()
        ),
    ]
    fixed_size = game.min_seats == game.max_seats
    return {option.name: option for option in options[fixed_size:]}
