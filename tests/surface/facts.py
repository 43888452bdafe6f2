"""The public surface as one fact a line. Run it to add today's facts to `released.txt`.

Facts are worded so that whatever would break a program takes one away. That is why what a caller
must give is one fact: a new required argument changes it, and an optional one does not.
"""

import ast
import enum
import importlib
import inspect
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import click
import msgspec
from msgspec import inspect as types

from cardd.client.cli import cardc
from cardd.core.export.jsonl import Header
from cardd.protocol import messages
from cardd.protocol.errors import ByeCode, Code
from cardd.protocol.scene import Scene
from cardd.server.catalog import Catalog
from cardd.server.cli import cardd
from cardd.server.flags import name_variables
from cardd.server.net import http
from cardd.server.runtime import metrics
from cardd.server.tools import arena

RELEASED = Path(__file__).with_name("released.txt")
MODULES = (
    *("cardd.core.handeval", "cardd.core.equity", "cardd.core.movegen", "cardd.core.bgeval"),
    *("cardd.core.game", "cardd.core.conformance", "cardd.core.pettingzoo"),
    *("cardd.protocol.scene", "cardd.client.bot"),
)
GAMES = "backgammon", "holdem", "memory", "pikcards", "triad", "tricks"
_PLAIN = (type(None), bool, int, float, str, bytes, tuple, frozenset)
_A_HAND = """
variant = "NT"
antes = [0, 0]
blinds_or_straddles = [5, 10]
min_bet = 10
starting_stacks = [100, 100]
actions = ["d dh p1 AhKh", "d dh p2 2c7d", "p2 f"]
"""


def _default(value):
    value = value.value if isinstance(value, enum.Enum) else value
    return repr(value) if type(value) in _PLAIN else "…"


def signature_facts(name, signature, is_record=False):
    given = [p for p in signature.parameters.values() if p.name not in ("self", "cls")]
    starred = inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD
    needed = [p.name for p in given if p.default is p.empty and p.kind not in starred]
    yield f"{name} needs ({', '.join(needed)})"
    for place, parameter in enumerate(given):
        by_name_only = is_record and place and parameter.name not in needed
        if parameter.kind <= parameter.POSITIONAL_OR_KEYWORD and not by_name_only:
            yield f"{name} takes {parameter.name} at place {place}"
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            yield f"{name} takes {parameter.name}="
        if parameter.kind in starred:
            yield f"{name} takes any {parameter.kind.description}"
        if parameter.default is not parameter.empty:
            yield f"{name}: {parameter.name} is by default {_default(parameter.default)}"


def object_facts(name, thing):
    yield name
    if isinstance(thing, enum.EnumType):
        yield from (f"{name}.{member.name} is {member.value!r}" for member in thing)
        return
    if not (inspect.isclass(thing) or inspect.isroutine(thing)):
        yield from (f"{name} may be {word!r}" for word in _words(thing))
        return
    if inspect.iscoroutinefunction(thing):
        yield f"{name} is async"
    if inspect.isfunction(thing) or isinstance(thing, type(msgspec.Struct)):
        yield from signature_facts(name, inspect.signature(thing), inspect.isclass(thing))
    if inspect.isclass(thing):
        yield from _class_facts(name, thing)


def _words(alias):
    return [word for word in getattr(alias, "__args__", ()) if isinstance(word, str)]


def _class_facts(name, kind):
    own = [base for base in kind.__mro__ if base.__module__.startswith("cardd")]
    members = {}
    for base in reversed(own):
        members |= dict.fromkeys(inspect.get_annotations(base)) | vars(base)
    for base in (Exception, ValueError, AssertionError, tuple):
        if issubclass(kind, base):
            yield f"{name} is a {base.__name__}"
    if inspect.isabstract(kind):
        yield f"{name} must be given {', '.join(sorted(kind.__abstractmethods__))}"
    for maker in ("__init__", "__new__"):
        if inspect.isfunction(made := getattr(kind, maker)) and maker in members:
            signature = inspect.signature(made)
            rest = list(signature.parameters.values())[1:]
            yield from signature_facts(name, signature.replace(parameters=rest))
    for member in members:
        if not member.startswith("_"):
            yield f"{name}.{member}"
            value = getattr(kind, member, None)
            if inspect.isfunction(value) or inspect.ismethod(value):
                yield from signature_facts(f"{name}.{member}", inspect.signature(value))


def _stub_facts(module):
    """A compiled function does not know its own signature."""
    stub = Path(module.__file__).with_name(module.__name__.rpartition(".")[2] + ".pyi")
    for node in ast.parse(stub.read_text()).body if stub.exists() else ():
        if isinstance(node, ast.FunctionDef) and node.name in module.__all__:
            arguments = re.sub(r": [^,=]+", "", ast.unparse(node.args))
            stand_in = eval(f"lambda {arguments}: None")
            yield from signature_facts(
                f"{module.__name__}.{node.name}", inspect.signature(stand_in)
            )


def python_facts():
    for module in map(importlib.import_module, MODULES):
        yield from _stub_facts(module)
        for name in module.__all__:
            yield from object_facts(f"{module.__name__}.{name}", getattr(module, name))


def command_facts(name, command):
    context = click.Context(command)
    shown = [one for one in command.params if not getattr(one, "hidden", False)]
    arguments = [one for one in shown if isinstance(one, click.Argument)]
    needed = [one.opts[0] for one in shown if one.required and one not in arguments]
    yield f"{name} needs {sum(one.required for one in arguments)} arguments, and flags {needed}"
    for place, argument in enumerate(arguments):
        yield f"{name} takes argument {place}" + " and more" * (argument.nargs < 0)
    for option in (one for one in shown if one not in arguments):
        for flag in (*option.opts, *option.secondary_opts):
            yield f"{name} {flag} " + ("is a switch" if option.is_flag else "takes a value")
            if option.envvar:
                yield f"{name} {flag} is also {option.envvar}"
            yield from (f"{name} {flag} {word}" for word in getattr(option.type, "choices", ()))
            if option.multiple:
                yield f"{name} {flag} can be repeated"
    if isinstance(command, click.Group):
        for word in command.list_commands(context):
            yield from command_facts(f"{name} {word}", command.get_command(context, word))


def type_facts(path, kind, incoming, within=()):
    """Records go by their place and tag, since their Python names are not on the wire."""
    match kind:
        case types.Metadata():
            yield from type_facts(path, kind.type, incoming, within)
        case types.UnionType():
            for member in kind.types:
                yield from type_facts(path, member, incoming, within)
        case types.LiteralType():
            yield from (f"{path} may be {value!r}" for value in kind.values)
        case types.EnumType():
            yield from (f"{path} may be {member.value!r}" for member in kind.cls)
        case types.CollectionType():
            yield from type_facts(f"{path}[]", kind.item_type, incoming, within)
        case types.TupleType():
            for place, item in enumerate(kind.item_types):
                yield from type_facts(f"{path}[{place}]", item, incoming, within)
        case types.DictType():
            yield from type_facts(f"{path}{{}}", kind.value_type, incoming, within)
        case types.StructType() | types.NamedTupleType():
            yield from _record_facts(path, kind, incoming, within)
        case _:
            yield f"{path} may be {type(kind).__name__.removesuffix('Type').lower()}"


def _record_facts(path, kind, incoming, within):
    tag = getattr(kind, "tag", None)
    if getattr(kind, "tag_field", None) == "kind" and path.startswith("server"):
        # Widgets nest without end, and are the same wherever they stand.
        yield f"{path} may be a widget"
        path = "server widget"
        if within and within[-1] != "widgets":
            return
    elif kind.cls in within:
        return
    path = f"{path}({tag})" if tag else path
    in_order = getattr(kind, "array_like", True)
    needed = [field.encode_name for field in kind.fields if field.required]
    yield f"{path} needs {sorted(needed)}" if incoming else path
    for place, field in enumerate(kind.fields):
        inner = f"{path}[{place}]" if in_order else f"{path}.{field.encode_name}"
        if field.default is not msgspec.NODEFAULT:
            yield f"{inner} is by default {_default(field.default)}"
        yield from type_facts(inner, field.type, incoming, (*within, kind.cls))


def _kinds_of(base):
    for kind in base.__subclasses__():
        if kind.__module__.startswith("cardd") and not kind.__subclasses__():
            yield kind
        yield from _kinds_of(kind)


def wire_facts():
    yield from (f"error code {code}" for code in Code)
    yield from (f"bye code {code}" for code in ByeCode)
    for request in messages.REQUESTS.values():
        yield from type_facts("client", types.type_info(request), True)
    for answer in _kinds_of(messages.ServerMessage):
        yield from type_facts("server", types.type_info(answer), False)
    (body,) = (field.type for field in types.type_info(Scene).fields if field.name == "body")
    yield from type_facts("server widget", body, False, ("widgets",))
    yield from (f"GET {path}" for path in http.PATHS)
    names = (family.name for family in metrics.REGISTRY.collect())
    yield from (f"metric {name}" for name in names if name.startswith("cardd_"))


def game_facts(game):
    parts = {"options": game.options_type, "setup": game.setup_type}
    for part, kind in parts.items():
        yield from type_facts(f"{game.name} {part}", types.type_info(kind), True)
    for kind in game.action_types:
        yield from type_facts(f"{game.name} action", types.type_info(kind), True)
    for kind in game.event_types:
        yield from type_facts(f"{game.name} event", types.type_info(kind), False)
    yield from type_facts(f"{game.name} view", types.type_info(game.view_type), False)
    yield from (f"{game.name} seats {n}" for n in range(game.min_seats, game.max_seats + 1))
    yield from (f"{game.name} bot {level}" for level in game.bot_levels())
    yield from (f"{game.name} exports {extension}" for extension in game.formats)
    yield from (f"cardc --{file.flag}, for {game.name}" for file in game.local_files)
    yield from (f"cardd --{flag}, for {game.name}" for flag in game.host_files)


def json_facts(name, value):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{name} .{key}"
            yield from json_facts(f"{name} .{key}", inner)
    elif isinstance(value, list):
        for item in value:
            yield from json_facts(f"{name} []", item)


def printed_facts():
    """The keys that each tool's `--json` prints."""
    with tempfile.TemporaryDirectory() as folder:
        hand = Path(folder, "hand.phh")
        hand.write_text(_A_HAND)
        contest = "tricks", "easy", "random", "--games=4", "--jobs=1", f"--out={folder}/contest"
        for words in (
            ("equity", "AA", "KK"),
            ("hint", "4HPwATDgc/ABMA", "31"),
            ("replay", hand),
            ("arena", *contest),
        ):
            command = [sys.executable, "-m", "cardd.server", *words, "--json"]
            printed = subprocess.run(command, capture_output=True, check=True).stdout
            yield from json_facts(f"cardd {words[0]} --json prints", json.loads(printed))


def all_facts():
    catalog = Catalog.installed()
    name_variables(cardd, "CARDD")
    name_variables(arena._replay, "CARDD_ARENA_REPLAY")
    return {
        *python_facts(),
        *type_facts("jsonl header", types.type_info(Header), False),
        *command_facts("cardd", cardd),
        *command_facts("cardd arena replay", arena._replay),
        *command_facts("cardc", cardc),
        *printed_facts(),
        *wire_facts(),
        *(fact for name in GAMES for fact in game_facts(catalog[name].game)),
    }


def released():
    return set(RELEASED.read_text("utf-8").splitlines())


if __name__ == "__main__":
    facts = all_facts() | (released() if RELEASED.exists() else set())
    RELEASED.write_text("".join(f"{fact}\n" for fact in sorted(facts)), "utf-8")
