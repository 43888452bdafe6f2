"""The player's own files, as the server's games declare them. Only what they hold is sent."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import platformdirs

from cardd.client.errors import ClientError, UsageError
from cardd.protocol.files import (
    MAX_BROUGHT,
    MAX_DATA_FILE,
    BadFileError,
    check_size,
    decode_json,
    decode_text,
)
from cardd.protocol.messages import Bring, GameInfo, LocalFile
from cardd.protocol.text import name_key, same_name

# A server names the files, so it must not be able to help itself to any that lie about.
_READ_UNASKED = "decks.json"


class Luggage:
    """`words` are those of the command line that only a game can explain: `--FLAG [FILE]`.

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
        self._packed: list[Bring] | None = None

    def pack(self, games: Sequence[GameInfo]) -> list[Bring]:
        """The files are read once, so that a lost link cannot change what was brought."""
        if self._packed is None:
            games = [game for game in games if self._game in (None, game.name)]
            files = [file for game in games for file in game.files]
            self.name_is_a_flag = any(map(self._is_named_after, files))
            offered = sorted({file.flag for file in files})
            unknown = [flag for flag in self.flags if flag not in offered]
            if games and unknown:
                known = f" The games' own are --{', --'.join(offered)}." if offered else ""
                raise UsageError(f"No such option: --{unknown[0]}.{known}")
            packed = map(self._pack_for, games)
            self._packed = [bring for bring in packed if bring.options or bring.setup]
        return self._packed

    def _pack_for(self, game: GameInfo) -> Bring:
        named = {file.flag: "" for file in game.files if self._is_named_after(file)}
        flags, values = named | self.flags, {"options": dict[str, Any](), "setup": dict[str, Any]()}
        for file in game.files:
            path = _find(file, flags.get(file.flag))
            if path is None or (file.only_with and file.only_with not in flags):
                continue
            try:
                values[file.into][file.field] = self._fitted(file, _read(path))
            except BadFileError as error:
                if file.flag in flags or self._game:
                    raise ClientError(f"{path}: {error}.") from None
                self.complaint = f"{path} was not brought: {error}."
        return Bring(game=game.name, options=values["options"], setup=values["setup"])

    def _is_named_after(self, file: LocalFile) -> bool:
        return bool(file.player_name) and same_name(file.player_name, self.player)

    def _fitted(self, file: LocalFile, value: Any) -> Any:
        if _size(value) > MAX_BROUGHT and file.chosen_by and (entries := _entries(value)):
            wanted = name_key(str(self._chosen.get(file.chosen_by, "")).strip())
            value = [entry for entry in entries if wanted and wanted == _name_of(entry)]
            if not value:
                raise BadFileError(
                    f"it holds more than the {MAX_BROUGHT // 1024} KiB that a server takes, so "
                    f"name one of its entries with -s {file.chosen_by}=NAME"
                )
        if _size(value) > MAX_BROUGHT:
            raise BadFileError(
                f"it holds more than the {MAX_BROUGHT // 1024} KiB that a server takes"
            )
        return value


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


def _size(value: Any) -> int:
    return len(msgspec.msgpack.encode(value))


def _entries(value: Any) -> list[Any]:
    """The file's list, whether it is bare or stands under a key."""
    candidates = value.values() if isinstance(value, dict) else [value]
    return next((candidate for candidate in candidates if isinstance(candidate, list)), [])


def _name_of(entry: object) -> str:
    fields = entry.items() if isinstance(entry, dict) else ()
    return next((name_key(str(v).strip()) for k, v in fields if k.strip().lower() == "name"), "")
