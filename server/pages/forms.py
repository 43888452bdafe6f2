"""The forms that lead to a seat: a new table's options, a player's own setup, and a password."""

import secrets
from collections.abc import Awaitable, Callable, Collection, Mapping
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import inspect

from cardd.core.game import Picked
from cardd.core.options import Option, form_options, read_typed, show_value
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.messages import MAX_TITLE, Clock, Create, Open
from cardd.protocol.scene import AnyWidget, Column, Field, Pickable, Scene, Text
from cardd.protocol.text import clean
from cardd.server.catalog import HostedGame
from cardd.server.pages.editor import editor_buttons
from cardd.server.pages.help import help_scene
from cardd.server.pages.page import BACK, Navigator, Page, address_of, button, find_widget
from cardd.server.settings import Settings

_MAX_CHOICES_FOR_A_NUMBER = 10
_MAX_TEXT = 1000
_USUAL_OPTIONS = 2
_MAX_KEPT_PASSWORDS = 1000
_ASK_PASSWORD = Field("Password", secret=True, id="password", pick=Pickable("enter"))
_PASSWORD_LOST = "Type the password again, or enter an empty one to have none."

_kept_passwords: dict[tuple[str, str], str] = {}
"""Those typed into forms, by player and by the token that stands for one in a form's address."""


class Form:
    """The values that were entered for some options. Those that no field shows are carried along.

    The options in `free` take any text besides their choices. `about` describes some options'
    choices.
    """

    def __init__(
        self,
        name: str,
        options: Mapping[str, Option],
        values: dict[str, Any],
        free: Collection[str] = (),
        about: Mapping[str, Mapping[str, str]] | None = None,
    ) -> None:
        self.name, self.options, self.values, self._free = name, options, values, free
        self._about = about or {}

    def __getitem__(self, name: str) -> Any:
        return self.values.get(name, self.options[name].default)

    def fields(self) -> list[Field]:
        return [self._field(option) for option in self.options.values()]

    def state(self) -> dict[str, str]:
        """By widget, the text that would `enter` each value again, but for a password."""
        shown = [name for name in self.options if name in self.values and name != "password"]
        return {f"{self.name}:{name}": show_value(self[name]) for name in shown}

    def enter(self, picked: Picked) -> None:
        form, _, name = picked.widget.partition(":")
        if form != self.name or name not in self.options:
            return
        if len(picked.text) > _MAX_TEXT:
            raise RefusalError(f"A field holds at most {_MAX_TEXT:,} characters.", Code.LIMIT)
        if text := picked.text.strip():
            self.values[name] = self._read(self.options[name], text)
        else:
            self.values.pop(name, None)

    def _read(self, option: Option, text: str) -> Any:
        try:
            return option.read(text)
        except RefusalError:
            if option.name not in self._free:
                raise
            return clean(text)

    def _field(self, option: Option) -> Field:
        choices, kind = option.choices, option.kind
        limits = None
        if isinstance(kind, inspect.IntType) and kind.ge is not None and kind.le is not None:
            limits = kind.ge, kind.le
            numbers = range(kind.ge, kind.le + 1)
            choices = list(map(str, numbers)) if len(numbers) <= _MAX_CHOICES_FOR_A_NUMBER else []
        note = "optional" if isinstance(kind, inspect.StrType) else option.allowed
        value, secret = show_value(self[option.name]), option.name == "password"
        about = self._about.get(option.name, {})
        return Field(
            option.label,
            "•" * len(value) if secret else value,
            choices,
            secret=secret,
            limits=None if choices else limits,
            note="" if choices else note,
            id=f"{self.name}:{option.name}",
            about=[about.get(choice, "") for choice in choices] if about else (),
            pick=Pickable(hint=about.get(value) or option.help),
        )


class FormPage(Page):
    """A page of forms, and the button that sends them.

    Its address holds a token in place of a password. If the server no longer knows the token,
    nothing is sent until the password is typed again.
    """

    submit_label: str

    def __init__(
        self, screen: Navigator, hosted: HostedGame, address: str, forms: list[Form]
    ) -> None:
        super().__init__(screen)
        self._hosted, self._address, self._forms = hosted, address, forms
        self._helping = False
        self._locking = next((form for form in forms if "password" in form.options), None)
        self._password_field = f"{self._locking.name}:password" if self._locking else None
        self._password_token = ""

    @property
    def _password_is_lost(self) -> bool:
        return bool(self._password_token and self._locking and not self._locking["password"])

    @property
    def subject(self) -> str:
        return self._hosted.game.title

    async def submit(self) -> None:
        raise NotImplementedError

    def is_usual(self, widget: str) -> bool:
        """Whether a field is among the few that are shown first."""
        form, _, name = widget.partition(":")
        if form == "option":
            return name in list(form_options(self._hosted.game.options_type))[:_USUAL_OPTIONS]
        return form not in ("more", "table") or name in ("seats", "bots", "bot_level")

    def state(self) -> dict[str, str]:
        state = {widget: text for form in self._forms for widget, text in form.state().items()}
        if self._password_field and self._password_token:
            state[self._password_field] = self._password_token
        return state

    async def restore(self, overlay: str, state: Mapping[str, str]) -> None:
        self._helping = overlay == "rules"
        for widget, text in state.items():
            if widget != self._password_field:
                self.enter(Picked(widget, text))
            elif self._locking:
                self._password_token = text[:_MAX_TEXT]
                if password := _kept_passwords.get((self.player, self._password_token)):
                    self._locking.values["password"] = password

    def enter(self, picked: Picked) -> None:
        for form in self._forms:
            form.enter(picked)
        if self._locking and picked.widget == self._password_field:
            _kept_passwords.pop((self.player, self._password_token), None)
            self._password_token = secrets.token_hex(8) if self._locking["password"] else ""
            if self._password_token:
                _kept_passwords[self.player, self._password_token] = self._locking["password"]
            if len(_kept_passwords) > _MAX_KEPT_PASSWORDS:
                del _kept_passwords[next(iter(_kept_passwords))]

    def draw(self) -> Scene:
        game = self._hosted.game
        if self._helping:
            return help_scene(address_of(self._address, "rules", self.state()), game)
        fields = [field for form in self._forms for field in form.fields()]
        submit = button("submit", self.submit_label, "enter", tone="good")
        address = address_of(self._address, "", self.state())
        seldom = [field for field in fields if not self.is_usual(field.id)]
        parts: list[AnyWidget] = [
            Text(game.summary, "quiet"),
            Text(""),
            Column([field for field in fields if field not in seldom], "start"),
            Text(""),
            submit,
            *editor_buttons(game, address),
        ]
        # Last, or a terminal would scroll the usual fields away to show the button.
        if seldom:
            parts += [Text(""), Column(seldom, "start", folded="More options")]
        prompt = f"Change what you like, then choose {self.submit_label}."
        return Scene(
            page=address,
            stamp=0,
            title=f"{self.submit_label} · {self.subject} · {self.player}",
            body=Column(parts, "start", id=f"form:{game.name}"),
            prompt=_PASSWORD_LOST if self._password_is_lost else prompt,
            menu=[button("help", "Rules", "?"), BACK],
            scrolls=True,
        )

    async def pick(self, picked: Picked, stamp: int) -> bool:
        if picked.widget == "submit":
            if self._password_is_lost:
                raise RefusalError(_PASSWORD_LOST, Code.BAD_OPTIONS)
            await self.submit()
            _kept_passwords.pop((self.player, self._password_token), None)
        elif picked.widget == "back" and not self._helping:
            await self.screen.open("lobby")
        elif picked.widget in ("help", "back"):
            self._helping = picked.widget == "help"
        elif picked.widget.startswith("edit/"):
            await self.screen.open(picked.widget)
        else:
            self.enter(picked)
        return False


class NewTablePage(FormPage):
    """The form for a new table.

    Opened with nothing filled in, it holds the choices of the player's last table of that game.
    """

    submit_label = "Create table"

    def __init__(self, screen: Navigator, hosted: HostedGame, request: Open) -> None:
        game = hosted.game
        self._table = Form("table", _table_options(hosted, screen.client.lobby.settings), {})
        if request.seats is not None:
            self._table.values["seats"] = request.seats
        if request.bots:
            self._table.values |= {"bots": len(request.bots), "bot_level": request.bots[0]}
        self._options = options_form(screen, hosted, request.options)
        self._is_blank = not (self._table.values or self._options.values or request.setup)
        self._remembered: dict[str, str] = {}
        self._setup = setup_form(screen, hosted, request.setup)
        super().__init__(
            screen, hosted, f"new/{game.name}", [self._table, self._setup, self._options]
        )

    async def restore(self, overlay: str, state: Mapping[str, str]) -> None:
        await super().restore(overlay, state)
        last = await self.lobby.store.players.data(self.player, f"form/{self._hosted.game.name}")
        self._remembered = msgspec.json.decode(last) if last else {}
        for widget, text in self._remembered.items() if self._is_blank and not state else ():
            with suppress(RefusalError):  # Such as for a deck that is gone.
                self.enter(Picked(widget, text))

    def is_usual(self, widget: str) -> bool:
        """A choice that is carried over must not be out of sight."""
        return super().is_usual(widget) or widget in self._remembered

    async def _remember(self) -> None:
        changed = {
            f"{form.name}:{name}": show_value(form[name])
            for form in self._forms
            for name, option in form.options.items()
            if name not in ("invite", "password")
            and show_value(form[name]) != show_value(option.default)
        }
        if changed != self._remembered:
            subject, record = f"form/{self._hosted.game.name}", msgspec.json.encode(changed)
            await self.lobby.store.players.set_data(self.player, subject, record)

    async def submit(self) -> None:
        table, game = self._table, self._hosted.game
        self.screen.bot_level = table["bot_level"]
        request = Create(
            game=game.name,
            options=self._options.values,
            setup=whole_setup(self.screen, self._hosted, self._setup.values),
            seats=table["seats"] if "seats" in table.options else game.default_seats,
            bots=[table["bot_level"]] * table["bots"],
            invite=[name for name in table["invite"].split(",") if name.strip()],
            password=table["password"],
            season=table.values.get("season", "")[:MAX_TITLE],
            clock=Clock(table["move_time"], table["time_bank"])
            if {"move_time", "time_bank"} & table.values.keys()
            else None,
        )
        await create_table(self.screen, request)
        await self._remember()


class SetupPage(FormPage):
    """A game's questions to a player who sits down. `carried` is other state for its address."""

    submit_label = "Sit down"

    def __init__(
        self,
        screen: Navigator,
        hosted: HostedGame,
        address: str,
        given: Mapping[str, Any] | None,
        sit: Callable[[dict[str, Any]], Awaitable[None]],
        carried: Mapping[str, str] | None = None,
    ) -> None:
        self._setup, self._sit = setup_form(screen, hosted, given), sit
        self._carried = carried or {}
        super().__init__(screen, hosted, address, [self._setup])

    def state(self) -> dict[str, str]:
        return {**self._carried, **super().state()}

    async def submit(self) -> None:
        await self._sit(whole_setup(self.screen, self._hosted, self._setup.values))


class PasswordPage(Page):
    """Asks for a table's or a tournament's password, and passes it to `give`."""

    def __init__(
        self, screen: Navigator, address: str, give: Callable[[str], Awaitable[None]]
    ) -> None:
        super().__init__(screen)
        self._address, self._give = address, give

    def draw(self) -> Scene:
        return Scene(
            page=f"{self._address}/password",
            stamp=0,
            title="This needs a password",
            body=Column([Text("Ask its host for it."), Text(""), _ASK_PASSWORD]),
            prompt="Give the password.",
            menu=[BACK],
            scrolls=True,
        )

    async def pick(self, picked: Picked, stamp: int) -> bool:
        await (self.screen.open("lobby") if picked.widget == BACK.id else self._give(picked.text))
        return False

    async def typed(self, text: str) -> bool:
        """Anything else is a try at the password, and is never quoted back."""
        return await self.pick(find_widget(text, [BACK]) or Picked("password", text), 0)


def asks_for_setup(hosted: HostedGame, given: Mapping[str, Any] | None) -> bool:
    return any(name not in (given or {}) for name in form_options(hosted.game.setup_type))


def options_form(screen: Navigator, hosted: HostedGame, given: Mapping[str, Any] | None) -> Form:
    record_type = hosted.game.options_type
    values = (screen.brought(hosted).options or {}) | read_typed(record_type, given)
    return Form("option", form_options(record_type), values)


def setup_form(screen: Navigator, hosted: HostedGame, given: Mapping[str, Any] | None) -> Form:
    """A field that chooses from a player's file takes any name, since only their client has it."""
    game = hosted.game
    values, brought = read_typed(game.setup_type, given), screen.brought(hosted).setup or {}
    options = dict(form_options(game.setup_type))
    kept, about = _editor_choices(screen, hosted), {}
    for name, choices in game.setup_choices(brought | values).items():
        every = tuple(dict.fromkeys((*choices, *kept.get(name, ()))))
        options[name] = options[name]._replace(kind=inspect.LiteralType(every))
        about[name] = {**(choices if isinstance(choices, Mapping) else {}), **kept.get(name, {})}
    return Form("setup", options, values, [file.chosen_by for file in game.local_files], about)


def _editor_choices(screen: Navigator, hosted: HostedGame) -> Mapping[str, Mapping[str, str]]:
    return hosted.game.editor.choices(screen.kept(hosted)) if hosted.game.editor else {}


def whole_setup(screen: Navigator, hosted: HostedGame, values: dict[str, Any]) -> dict[str, Any]:
    """A form's values, with what the player's files and their kept things add."""
    setup, editor = (screen.brought(hosted).setup or {}) | values, hosted.game.editor
    return dict(editor.complete(screen.kept(hosted), setup)) if editor else setup


async def create_table(screen: Navigator, request: Create) -> None:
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
    if game.freezeout_options:
        about = "For a cash game: a name, whose table adds up each player's net."
        options.append(Option("season", about, "", inspect.StrType()))
    fixed_size = game.min_seats == game.max_seats
    return {option.name: option for option in options[fixed_size:]}
