"""The player's own files, as the server's games declare them, and what is sent from them."""

import os
import secrets
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import msgspec
import platformdirs

from cardd.client.errors import ClientError, UsageError
from cardd.protocol.file_decoding import (
    MAX_BROUGHT,
    MAX_DATA_FILE,
    BadFileError,
    check_size,
    decode_json,
    decode_text,
)
from cardd.protocol.messages import Bring, GameInfo, LocalFile, Pick, Request, Typed
from cardd.protocol.scene import AnyWidget, Button, Field, Scene, walk
from cardd.protocol.text import clean, name_key, same_name

# A server names the files, so it must not be able to help itself to any that lie about.
_READ_UNASKED = "decks.json"


class PlayerFiles:
    """A player's files. Of a list, such as their decks, only what they choose is sent.

    `words` are those of the command line that only a game can explain: `--FLAG [FILE]`.
    With `game`, only that game's files count. `chosen` is the setup that was given with it.
    """

    def __init__(
        self, words: Sequence[str], game: str | None = None, chosen: dict[str, Any] | None = None
    ) -> None:
        self.flags = _read_flags(words)
        self.player = ""
        self.name_is_a_flag = False
        self.complaint = ""
        """Why a file that nobody asked for was left behind."""
        self._game, self._chosen = game and game.lower(), chosen or {}
        self._games: list[_GameFiles] = []
        self._packed: list[Bring] | None = None
        self._entered: dict[str, str] = {}
        """By widget, the values that were sent since the last scene."""

    def pack(self, games: Sequence[GameInfo]) -> list[Bring]:
        """What to send on connecting. The files are read once, so a lost link changes nothing."""
        if self._packed is None:
            games = [game for game in games if self._game in (None, game.name)]
            files = [file for game in games for file in game.files]
            self.name_is_a_flag = any(map(self._is_named_after, files))
            offered = sorted({file.flag for file in files})
            unknown = [flag for flag in self.flags if flag not in offered]
            if games and unknown:
                known = f" The games' own are --{', --'.join(offered)}." if offered else ""
                raise UsageError(f"No such option: --{unknown[0]}.{known}")
            self._games = [self._read_for(game) for game in games]
            packed = [game.bring(self._chosen_at_once(game)) for game in self._games]
            self._packed = [bring for bring in packed if bring.options or bring.setup]
        return self._packed

    def add_choices(self, scene: Scene) -> Scene:
        """The scene, with the names of the player's own entries among its form's choices."""
        self._entered.clear()
        game = self._game_of_form(scene)
        if game is None:
            return scene
        scene = deepcopy(scene)
        for name, field in game.fields(scene):
            names = [*field.choices[:1], *game.names(name), *field.choices[1:]]
            by_key: dict[str, str] = {}
            for choice in names:
                by_key.setdefault(_key(choice), choice)
            field.choices = list(by_key.values())
            field.value = by_key.get(_key(field.value), field.value)
        return scene

    def needed_for(self, request: Request, scene: Scene) -> Bring | None:
        """What must be sent before this input, if it submits a form: the entries chosen there."""
        game = self._game_of_form(scene)
        if game is None:
            return None
        if isinstance(request, Pick):
            self._entered[request.widget] = request.text or ""
        if not any(_submits(request, widget) for widget in walk(scene.body)):
            return None
        fields = game.fields(scene)
        return game.bring({name: self._entered.get(one.id, one.value) for name, one in fields})

    def _game_of_form(self, scene: Scene) -> "_GameFiles | None":
        with_lists = (game for game in self._games if game.lists)
        return next((game for game in with_lists if scene.body.id == f"form:{game.name}"), None)

    def _chosen_at_once(self, game: "_GameFiles") -> dict[str, str]:
        """The choices of the command line. With options from a file, no form asks for the rest."""
        given = {name.strip().lower(): str(value) for name, value in self._chosen.items()}
        no_form = self._game and game.values["options"]
        return {file.chosen_by: "" for file in game.lists if no_form} | given

    def _read_for(self, info: GameInfo) -> "_GameFiles":
        named = {file.flag: "" for file in info.files if self._is_named_after(file)}
        flags, game = named | self.flags, _GameFiles(info)
        for file in sorted(info.files, key=lambda file: bool(file.only_with)):
            path = _find(file, flags.get(file.flag))
            if path is None or (file.only_with and file.only_with not in flags):
                continue
            try:
                game.add(file, _read(path))
            except BadFileError as error:
                if file.flag in flags or file.only_with or self._game:
                    raise ClientError(f"{path}: {error}.") from None
                self.complaint = f"{path} was not brought: {error}."
        return game

    def _is_named_after(self, file: LocalFile) -> bool:
        return bool(file.player_name) and same_name(file.player_name, self.player)


class _GameFiles:
    """What the files hold for one game: `values` to send, and `lists` to choose from."""

    def __init__(self, info: GameInfo) -> None:
        self.name, self._info = info.name, info
        self.values: dict[str, dict[str, Any]] = {"options": {}, "setup": {}}
        self.lists: dict[LocalFile, list[Any]] = {}

    def add(self, file: LocalFile, value: Any) -> None:
        if file.chosen_by:
            if entries := [_checked(entry) for entry in _entries(value)]:
                self.lists[file] = entries
        elif file.indexed_by:
            other = next(one for one in self._info.files if one.flag == file.only_with)
            indexing = self.values[other.into].get(other.field)
            self.values[file.into][file.field] = _checked(_indexed(file, _entries(value), indexing))
        else:
            self.values[file.into][file.field] = _checked(value)

    def names(self, chosen_by: str) -> list[str]:
        lists = [entries for file, entries in self.lists.items() if file.chosen_by == chosen_by]
        return [name for entries in lists for name in map(_name_of, entries) if name]

    def fields(self, scene: Scene) -> list[tuple[str, Field]]:
        """The form's fields that choose from a list, by their names in the setup."""
        names = {f"setup:{file.chosen_by}": file.chosen_by for file in self.lists}
        fields = [widget for widget in walk(scene.body) if isinstance(widget, Field)]
        return [(names[field.id], field) for field in fields if field.id in names]

    def bring(self, chosen: dict[str, str]) -> Bring:
        """The values, and of each list what is `chosen`. A field's default draws one entry."""
        values = {into: dict(fields) for into, fields in self.values.items()}
        for file, entries in self.lists.items():
            if file.chosen_by not in chosen:
                continue
            wanted = _key(chosen[file.chosen_by])
            default = self._info.setup.get("properties", {}).get(file.chosen_by, {}).get("default")
            if wanted in ("", _key(str(default))):
                values[file.into][file.field] = [secrets.choice(entries)]
            elif named := [entry for entry in entries if _key(_name_of(entry)) == wanted]:
                values[file.into][file.field] = named
        return Bring(game=self.name, options=values["options"], setup=values["setup"])


def _submits(request: Request, widget: AnyWidget) -> bool:
    """Whether the input picks this widget, and it is a form's button."""
    if not (isinstance(widget, Button) and widget.id == "submit"):
        return False
    if isinstance(request, Typed):
        words = _key(request.text)
        return words in ("", "enter") or f"{_key(widget.label)} ".startswith(f"{words} ")
    return isinstance(request, Pick) and request.widget == widget.id


def _indexed(file: LocalFile, entries: list[Any], indexing: Any) -> list[Any]:
    """The entries that the objects in `indexing` ask for, whose indexes are changed to match."""
    kept: list[Any] = []
    for holder in indexing.values() if entries and isinstance(indexing, dict) else ():
        key = _spelling(holder, file.indexed_by)
        try:
            number = float(str(holder[key]).replace("−", "-")) if key else None
        except ValueError:
            continue
        if number == -1 and not holder.get(_spelling(holder, file.overridden_by)):
            number = float(secrets.randbelow(len(entries)))
        if number is not None and number >= 0 and number.is_integer():
            if number >= len(entries):
                count = f"the list has {len(entries)}, counted from 0"
                raise BadFileError(f"there is no {file.indexed_by} {number:.0f}: {count}")
            holder[key] = len(kept)
            kept.append(entries[int(number)])
    return kept


def _read_flags(words: Sequence[str]) -> dict[str, str]:
    """Each flag with its file, which is empty if none was given."""
    flags: dict[str, str] = {}
    open_flag = None
    for word in words:
        if word.startswith("--") and len(word) > 2:
            flag, _, path = word[2:].partition("=")
            flags[flag], open_flag = path, None if path else flag
        elif open_flag is not None and not word.startswith("-"):
            flags[open_flag], open_flag = word, None
        else:
            what = "No such option" if word.startswith("-") else "Unexpected argument"
            raise UsageError(f"{what}: {word}.")
    return flags


def _find(file: LocalFile, given: str | None) -> Path | None:
    if given:
        return Path(given)
    if given is None and not (file.automatic and file.file_name == _READ_UNASKED):
        return None
    if given == "" and file.file_name != f"{file.flag}.json":
        raise UsageError(f"--{file.flag} needs a file.")
    places = [Path(), platformdirs.user_config_path("cardd", appauthor=False)]
    found = next(
        (place / file.file_name for place in places if (place / file.file_name).exists()), None
    )
    return found or (None if given is None else Path(file.file_name))


def _read(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            check_size(os.fstat(file.fileno()).st_size, MAX_DATA_FILE)
            return decode_json(decode_text(file.read(MAX_DATA_FILE + 1), MAX_DATA_FILE))
    except OSError as error:
        raise BadFileError(f"cannot be read: {error.strerror}") from None


def _checked(value: Any) -> Any:
    if len(msgspec.msgpack.encode(value)) > MAX_BROUGHT:
        raise BadFileError(f"it holds more than the {MAX_BROUGHT // 1024} KiB that a server takes")
    return value


def _entries(value: Any) -> list[Any]:
    """The file's list: bare, or under the one key that holds a list, or a single entry."""
    if _spelling(value, "name"):
        return [value]
    candidates = value.values() if isinstance(value, dict) else [value or []]
    lists = [candidate for candidate in candidates if isinstance(candidate, list)]
    if len(lists) != 1:
        raise BadFileError('it must hold one list, such as [{"name": …}, …]')
    return lists[0]


def _name_of(entry: Any) -> str:
    key = _spelling(entry, "name")
    return " ".join(clean(entry[key]).split()) if key and isinstance(entry[key], str) else ""


def _spelling(value: Any, key: str) -> str:
    """How an object spells this key, or nothing if it lacks it."""

    def letters(word: str) -> str:
        return "".join(filter(str.isalnum, word.lower()))

    keys = value if isinstance(value, dict) else ()
    return next((given for given in keys if letters(given) == letters(key)), "")


def _key(name: str) -> str:
    """What all spellings of a name share."""
    return " ".join(name_key(name).replace("_", " ").replace("’", "'").split())
