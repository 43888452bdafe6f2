"""Loads a bot's function from the file or module that a command line names."""

import importlib
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from cardd.client.errors import UsageError
from cardd.protocol.text import quote

_MAX_SOURCE_BYTES = 16 * 2**20


class LoadedBot(NamedTuple):
    """A bot's function, its default name, and its module's `GAME` and `OPTIONS`."""

    decide: Callable[..., Any]
    name: str
    game: str | None
    options: dict[str, Any]


def load(bot: str) -> LoadedBot:
    """Runs a bot's module, and finds its function.

    `bot` is `file.py`, `file.py:function` or `module:function`. Its code may raise anything.
    """
    place, colon, function = bot.rpartition(":")
    if not colon or not function.isidentifier():
        place, function = bot, "decide"
    path = Path(place)
    if path.suffix.lower() == ".py" or not all(map(str.isidentifier, place.split("."))):
        module, name = _run_file(path), path.stem
    elif colon:
        module, name = _import(place), place.rpartition(".")[2]
    else:
        raise UsageError(f"A bot is file.py, file.py:function or module:function, not {bot!r}.")

    decide = getattr(module, function, None)
    if not callable(decide):
        raise UsageError(f"{place} has no function `{function}`. Write: def {function}(update):")
    game, options = getattr(module, "GAME", None), getattr(module, "OPTIONS", None)
    return LoadedBot(
        decide,
        name if function == "decide" else function,
        game if isinstance(game, str) else None,
        options if isinstance(options, dict) else {},
    )


def _run_file(path: Path) -> ModuleType:
    if path.suffix.lower() not in ("", ".py", ".pyw"):
        raise UsageError(f"{path} is not a Python file. A bot in another language runs by itself.")
    try:
        with path.open("rb") as file:
            code = file.read(_MAX_SOURCE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    if len(code) > _MAX_SOURCE_BYTES:
        raise UsageError(f"{path} is past the limit of {_MAX_SOURCE_BYTES // 2**20} MiB.")
    if b"\0" in code:
        raise UsageError(f"{path} is not Python source. Save it as UTF-8 text.")
    # Pickle and dataclasses look a module up by its name, which must not displace another's.
    module = ModuleType("__bot__" if path.stem in sys.modules else path.stem)
    module.__file__ = str(path.absolute())
    sys.modules[module.__name__] = module
    sys.path.insert(0, str(path.resolve().parent))
    sys.argv = [str(path)]
    exec(compile(code, module.__file__, "exec", dont_inherit=True), vars(module))
    return module


def _import(name: str) -> ModuleType:
    sys.path.insert(0, str(Path.cwd()))
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        raise UsageError(f"There is no module named {quote(name)}.") from None
