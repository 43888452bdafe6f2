"""Tracebacks that show the author's lines, and none of ours."""

import traceback
from collections.abc import Callable
from typing import Any, NoReturn

_LIBRARY_MODULES = ("cardd.client.", "importlib.", "_frozen_importlib")


def drop_our_frames(error: BaseException) -> None:
    """Removes from a traceback the library's frames that lead to the author's code."""
    entry = error.__traceback__
    while entry and f"{entry.tb_frame.f_globals.get('__name__')}.".startswith(_LIBRARY_MODULES):
        entry = entry.tb_next
    error.__traceback__ = entry


def authors_traceback(error: BaseException) -> str:
    drop_our_frames(error)
    return "".join(traceback.format_exception(error))


def raise_at(function: Callable[..., Any], error: Exception) -> NoReturn:
    """Raises it as if from the first line of a function, which has already returned."""
    import ast
    import inspect

    function = inspect.unwrap(getattr(function, "func", function))
    code = getattr(function, "__code__", None) or getattr(type(function).__call__, "__code__", None)
    if code is not None:
        statement = ast.parse("raise error")
        place = {"lineno": code.co_firstlineno, "end_lineno": code.co_firstlineno}
        for node in ast.walk(statement.body[0]):
            vars(node).update(place, col_offset=-1, end_col_offset=-1)
        stand_in = compile(statement, code.co_filename, "exec").replace(co_name=code.co_name)
        exec(stand_in, {"error": error})
    raise error
