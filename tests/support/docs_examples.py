"""Finds the examples on a page of the docs, and runs them in a scratch folder."""

import ast
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import tokenize
from contextlib import chdir, suppress
from io import StringIO
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import pytest
from click.testing import CliRunner

from cardd.server.cli import main
from support.cardd_process import SCRIPTS
from support.needs import need

ROOT = Path(__file__).resolve().parents[2]

_FENCE = re.compile(r"^( *)(```+|~~~+) *(\S*).*\n((?s:.*?))^ *\2", re.MULTILINE)
_NOT_CODE = {"", "text", "json", "toml", "ini"}
# All that an example finds on its PATH, so a new `pip`, `git` or `curl` fails and does nothing.
_OUR_PROGRAMS = {"cardd": SCRIPTS / "cardd", "cardc": SCRIPTS / "cardc", "python": sys.executable}
_OTHER_PROGRAMS = ("cat", "cp", "mkdir", "node")
# A tool that needs no shell, no terminal and no database server is spared a process of its own.
_PLAIN_TOOL = re.compile(
    r"cardd (arena(?! replay)|backup|check|equity|export|hint|replay)(?!.*--db)[\w .,:+=/'{}-]*"
)


class Example(NamedTuple):
    """A command or a block of Python. `shown` is what a `console` block says that it prints."""

    language: str
    code: str
    shown: str | None = None


def examples_in(page):
    for indent, _, language, block in _FENCE.findall(page):
        block = re.sub(f"(?m)^{indent}", "", block)
        if language == "python":
            yield Example("python", block)
        elif language == "sh":
            commands = map(_without_comment, block.replace("\\\n", "").splitlines())
            yield from (Example("sh", command) for command in commands if command)
        elif language == "console":
            before, *steps = re.split(r"(?m)^\$ ", block)
            assert not before, f"a console block begins with `$ `, not with {before!r}"
            for step in steps:
                command, _, shown = step.replace("\\\n", "").partition("\n")
                yield Example("sh", _without_comment(command), shown)
        else:
            assert language in _NOT_CODE, f"write sh, console or python for {language}"


def _without_comment(line):
    return re.sub(r"""('[^']*'|"[^"]*")|(?:^|\s)#.*""", r"\1", line).strip()


def with_values_asserted(code):
    """`x  # 3` and `print(x)  # 3` become assertions. Comments that begin with a word stay."""
    values = {
        token.start[0]: token.string.removeprefix("#").strip()
        for token in tokenize.generate_tokens(StringIO(code).readline)
        if token.type == tokenize.COMMENT
        and re.match(r"""# *([-\d\[({"']|b["']|(True|False|None)$)""", token.string)
    }

    class Asserting(ast.NodeTransformer):
        def visit_Expr(self, node):
            if node.end_lineno not in values:
                return node
            found = re.sub(r"^print\(", "(", ast.unparse(node))
            return ast.parse(f"assert (_ := ({found})) == ({values.pop(node.end_lineno)}), _").body

    checked = ast.unparse(Asserting().visit(ast.parse(code)))
    assert not values, f"a value must stand beside an expression: {values}"
    return checked


class Scratch:
    """A folder with a copy of `examples/`, in which `cardd` takes loopback and a free port."""

    def __init__(self, root):
        self.folder, self.site, programs = root / "checkout", root / "site", root / "bin"
        shutil.copytree(ROOT / "examples", self.folder / "examples")
        self.site.mkdir()
        programs.mkdir()
        others = {name: path for name in _OTHER_PROGRAMS if (path := shutil.which(name))}
        for name, path in (_OUR_PROGRAMS | others).items():
            (programs / name).write_text(f'#!/bin/sh\nexec {shlex.quote(str(path))} "$@"\n')
            (programs / name).chmod(0o755)
        self.variables = os.environ | {
            "PATH": str(programs),
            "PYTHONPATH": os.environ["PYTHONPATH"] + os.pathsep + str(self.site),
            "TEST_LOOPBACK_ONLY": "1",
            "CARDD_HOST": "127.0.0.1",
            "CARDD_PORT": "0",
            "CARDD_DATA": str(root / "data"),
            "CARDD_ARENA_JOBS": "1",
            "CARDD_BOT_PAUSE": "0",
            "CARDC_NAME": "Zoe",
            "OPENBLAS_NUM_THREADS": "1",
        }

    def write(self, name, content):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def check(self, example, varying=""):
        """Runs it. What matches `varying` is left out when its output is compared."""
        if example.language == "python":
            self.write("example.py", with_values_asserted(example.code))
            status, printed, errors = self._run("python example.py")
        else:
            status, printed, errors = self._run(example.code)
        fails = bool(re.search(r"(?m)^card[cd]: ", example.shown or ""))
        assert status in ((1, 2) if fails else (0,)), f"{example.code}\n{printed}{errors}"
        assert "Traceback" not in errors, f"{example.code}\n{errors}"
        if example.shown is not None:
            shown, printed = (
                re.sub(f"(?m){varying}", "", re.sub(r"(?m) +$", "", text)).strip()
                for text in (example.shown, printed + errors * fails)
            )
            assert printed == shown, f"{example.code} printed\n{printed}\nand not\n{shown}"

    def _run(self, command):
        assert not re.search(r"(^|[\s=>])(/|~|\.\./)", command), f"{command} leaves the folder"
        if moved := re.fullmatch(r"cd (\S+)", command):
            self.folder = (self.folder / moved[1]).resolve(strict=True)
            return 0, "", ""
        if re.search(r"\bnode\b", command):
            need(shutil.which("node"), "Node is not installed")
            # No hook holds Node to loopback, so it must be given its address.
            assert re.search(r"'cmd:node | 127\.0\.0\.1:\d+$", command), f"{command} dials what?"
        return self._call(command) if _PLAIN_TOOL.fullmatch(command) else self._spawn(command)

    def _call(self, command):
        on_sigterm = signal.getsignal(signal.SIGTERM)
        try:
            with (
                chdir(self.folder),
                patch.object(sys, "argv", shlex.split(command)),
                CliRunner().isolation(env=self.variables) as (printed, errors, _),
            ):
                with pytest.raises(SystemExit) as end:
                    main()
                sys.stdout.flush()
                sys.stderr.flush()
                return end.value.code or 0, printed.getvalue().decode(), errors.getvalue().decode()
        finally:
            signal.signal(signal.SIGTERM, on_sigterm)

    def _spawn(self, command):
        """A server is stopped as soon as it listens."""
        with (
            tempfile.TemporaryFile("w+", encoding="utf-8") as errors,
            subprocess.Popen(
                [shutil.which("bash"), "-euo", "pipefail", "-c", command],
                cwd=self.folder,
                env=self.variables,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=errors,
                encoding="utf-8",
                start_new_session=True,
            ) as process,
        ):
            try:
                printed = process.stdout.readline()
                if printed.startswith("cardd listening on"):
                    os.killpg(process.pid, signal.SIGTERM)
                printed += process.stdout.read()
                process.wait()
            except BaseException:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                raise
            errors.seek(0)
            return process.returncode, printed, errors.read()
