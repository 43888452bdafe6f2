"""Describes the commands, the wire and the Python names, in the words of the text files here.

Each function gives a dict from a subject to its words.
"""

import ast
import enum
import inspect
import json
import pkgutil
import subprocess
import sys
import tempfile
import typing
from importlib.metadata import entry_points
from pathlib import Path

import click
from msgspec import NODEFAULT, Struct
from msgspec import inspect as types

from cardd.client.cli import cardc
from cardd.protocol import errors, messages, scene
from cardd.server.cli import cardd

SAMPLES = Path(__file__).parents[1] / "support" / "docs_samples"


def word(name, kinds=(), default=NODEFAULT, required=False):
    default = default.value if isinstance(default, enum.Enum) else default
    plain = default is None or isinstance(default, bool | int | float | str)
    text = name + "!" * required + (":" + "|".join(kinds) if kinds else "")
    return f"{text}={default!r}".replace(" ", "_") if plain else text


def commands():
    # Given a tool, `cardd` loads no game and leaves the log alone.
    cardd.make_context("cardd", ["arena"], resilient_parsing=True)
    found = command("cardd", cardd) | command("cardc", cardc)
    arena = cardd.get_command(None, "arena")
    replay = arena.make_context("arena", ["replay"], resilient_parsing=True).command
    return found | command("cardd arena replay", replay)


def command(name, it):
    found = {name: [], "variables of " + name: []}
    arguments = [one for one in it.params if isinstance(one, click.Argument)]
    for place, argument in enumerate(arguments, 1):
        found[name].append(
            word(f"ARG{place}", ["many"] * (argument.nargs < 0), NODEFAULT, argument.required)
        )
    for option in (one for one in it.params if one not in arguments and not one.hidden):
        kinds = getattr(option.type, "choices", ["switch" if option.is_flag else "value"])
        kinds = [*kinds, *["many"] * option.multiple]
        found[name] += [word(flag, kinds, required=option.required) for flag in option.opts]
        found["variables of " + name] += filter(None, [option.envvar])
    for each in it.list_commands(None) if isinstance(it, click.Group) else ():
        found |= command(f"{name} {each}", it.get_command(None, each))
    return found


def outputs():
    """The keys of the JSON that the tools print."""

    def run(*words):
        printed = subprocess.check_output([sys.executable, "-m", "cardd.server", *words])
        return [json.loads(line) for line in printed.splitlines()]

    def add(subject, value):
        for item in value if isinstance(value, list) else ():
            add(subject, item)
        for key, inner in value.items() if isinstance(value, dict) else ():
            found[subject] = [*dict.fromkeys([*found.get(subject, ()), key])]
            add(f"{subject}.{key}", inner)

    found = {}
    add("equity", run("equity", "AA", "KK", "--json"))
    add("hint", run("hint", "4HPwATDgc/ABMA", "31", "--plies=0", "--json"))
    add("replay of phh", run("replay", SAMPLES / "split.phh", "--json"))
    add("replay of mat", run("replay", SAMPLES / "club.mat", "--review", "--json"))
    with tempfile.TemporaryDirectory() as folder:
        contest = "tricks", "easy", "random", "--games=4", "--jobs=1", f"--out={folder}/contest"
        add("arena", run("arena", *contest, "--json"))
        add("jsonl", run("arena", "replay", f"{folder}/contest", "1", "--format=jsonl"))
    return found


def record(subject, cls, incoming, within=()):
    """A record's fields, and as further subjects those of the records within it."""
    info = types.type_info(cls)
    in_order = getattr(info, "array_like", True)
    # Where a default is left out of a frame, it is part of the wire.
    defaults = incoming or (not in_order and cls.__struct_config__.omit_defaults)
    found = {subject: []}

    def kinds(kind, path):
        match kind:
            case types.Metadata():
                return kinds(kind.type, path)
            case types.UnionType() | types.TupleType():
                parts = getattr(kind, "types", None) or kind.item_types
                names = [*dict.fromkeys(name for part in parts for name in kinds(part, path))]
                return names if isinstance(kind, types.UnionType) else [f"[{n}]" for n in names]
            case types.LiteralType():
                return [str(value) or "''" for value in kind.values]
            case types.EnumType():
                return [str(member.value) for member in kind.cls]
            case types.CollectionType():
                return [f"[{name}]" for name in kinds(kind.item_type, path)]
            case types.DictType():
                return [f"{{{name}}}" for name in kinds(kind.value_type, path)]
            case types.StructType() if kind.tag_field == "kind" and kind.cls in WIDGETS:
                return ["widget"]
            case types.StructType() | types.NamedTupleType():
                if kind.cls not in (cls, *within):
                    inner = f"{path}({kind.tag})" if getattr(kind, "tag", None) else path
                    found.update(record(inner, kind.cls, incoming, (*within, cls)))
                return ["record"]
        return [type(kind).__name__.removesuffix("Type").lower()]

    for field in info.fields:
        name, default = field.encode_name, field.default if defaults else NODEFAULT
        allowed = kinds(field.type, f"{subject}.{name}")
        found[subject].append(word(name, allowed, default, incoming and field.required))
    found[subject] += ["*"] * in_order
    return found


def tagged(prefix, classes, incoming):
    found = {}
    for cls in classes:
        found |= record(f"{prefix} {cls.__struct_config__.tag}", cls, incoming)
    return found


def leaves(base):
    for cls in base.__subclasses__():
        yield from leaves(cls) if cls.__subclasses__() else [cls]


WIDGETS = typing.get_args(scene.AnyWidget)


def wire():
    return {
        "error codes": [*map(str, errors.Code)],
        "bye codes": [*map(str, errors.ByeCode)],
        **tagged("request", messages.REQUESTS.values(), True),
        **tagged("server", leaves(messages.ServerMessage), False),
        **tagged("widget", WIDGETS, False),
    }


def games():
    found = {}
    for entry in entry_points(group="cardd.games"):
        game, name = entry.load()(), entry.name
        found[name] = [
            word("seats", [*map(str, range(game.min_seats, game.max_seats + 1))]),
            word("bots", game.bot_levels()),
            *(f"--{flag}" for flag in (*game.host_files, *(f.flag for f in game.local_files))),
            *(f".{suffix}" for suffix in game.formats),
        ]
        found |= record(f"{name} options", game.options_type, True)
        found |= record(f"{name} setup", game.setup_type, True)
        found |= tagged(f"{name} action", game.action_types, True)
        found |= record(f"{name} view", game.view_type, False)
        found |= tagged(f"{name} event", game.event_types, False)
    return found


def python_name(name):
    """A function's parameters, a record's fields, or the members of another class or a module."""
    it = pkgutil.resolve_name(name)
    if inspect.isroutine(it):
        return parameters(_signature(name, it))
    bases = getattr(it, "__mro__", ())
    members = {*dir(it), *(each for base in bases for each in inspect.get_annotations(base))}
    abstract = getattr(it, "__abstractmethods__", ())
    words = [word(each, required=each in abstract) for each in sorted(members)]
    words += [f"({base.__name__})" for base in bases[1:]]
    if Struct in bases or hasattr(it, "_fields"):
        words[:0] = parameters(inspect.signature(it))
    return words


def parameters(signature):
    given = [one for one in signature.parameters.values() if one.name != "self"]
    starred = inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD
    words = [
        word(one.name, (), one.default, one.default is one.empty and one.kind not in starred)
        for one in given
    ]
    words.insert(sum(one.kind < one.KEYWORD_ONLY for one in given), "*")
    return words


def _signature(name, function):
    if not inspect.isbuiltin(function):
        return inspect.signature(function)
    # A function in C does not know its own, but its module's stub does.
    module, _, name = name.rpartition(".")
    stub = Path(sys.modules[module].__file__).with_name(module.rpartition(".")[2] + ".pyi")
    (node,) = (
        each for each in ast.parse(stub.read_text()).body if getattr(each, "name", "") == name
    )
    for argument in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs):
        argument.annotation = None
    return inspect.signature(eval(f"lambda {ast.unparse(node.args)}: None"))


if __name__ == "__main__":
    # To list what a new release documents: give `wire`, say, or a Python name.
    (asked,) = sys.argv[1:]
    lines = {asked: python_name(asked)} if "." in asked else globals()[asked]()
    for subject, words in lines.items():
        print(f"{subject}:", *words)
