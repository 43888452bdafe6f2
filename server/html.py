"""The parts of a report as one web page, which runs no script and loads nothing."""

from collections.abc import Iterable, Sequence
from html import escape

from cardd.protocol.text import clean

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_STYLE = """
:root { color-scheme: light dark; --faint: #8884;
  --soft: color-mix(in srgb, CanvasText 68%, Canvas) }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 48rem; margin: 2rem auto; padding: 0 1rem;
  overflow-wrap: break-word }
h1 { margin-bottom: 0 } h2 { margin: 2.2rem 0 .4rem; font-size: 1.2rem } h3 { margin-bottom: 0 }
p { margin: .4rem 0 } small, .note { color: var(--soft) } small { display: block }
.wide { overflow-x: auto }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .35rem .6rem; border-bottom: 1px solid var(--faint); text-align: right;
  white-space: nowrap }
th:first-child { text-align: left }
.better { background: #1b9e7730 } .worse { background: #d95f0230 }
pre { background: #8882; padding: .6rem; overflow-x: auto; font-size: .8rem }
summary { cursor: pointer } .key { margin-right: 1rem; white-space: nowrap }
"""
_CLASSES = {1: "better", 0: "close", -1: "worse"}


def page(title: str, parts: Iterable[str], style: str = "") -> str:
    head = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"{tag('title', title)}<style>{_STYLE}{style}</style>",
    ]
    return "\n".join([*head, *parts]) + "\n</html>\n"


def tag(name: str, text: str, kind: str = "") -> str:
    """An element with its text escaped. All text goes through here."""
    lines = "\n".join(map(clean, text.splitlines()))
    attribute = f' class="{kind}"' if kind else ""
    return f"<{name}{attribute}>{escape(lines)}</{name}>"


def table(headings: Iterable[str], rows: Iterable[tuple[str, Iterable[str]]]) -> str:
    head = "".join(tag("th", heading) for heading in headings)
    body = "".join(f"<tr>{tag('th', name)}{''.join(cells)}</tr>" for name, cells in rows)
    return f'<div class="wide"><table><tr>{head}</tr>{body}</table></div>'


def text_table(headings: Iterable[str], rows: Iterable[Sequence[str]]) -> str:
    return table(headings, [(name, [tag("td", text) for text in rest]) for name, *rest in rows])


def verdict_cell(verdict: int, figure: str, *notes: str) -> str:
    """A cell that is tinted as better for 1, and as worse for −1."""
    small = "".join(tag("small", note) for note in notes)
    return f'<td class="{_CLASSES[verdict]}">{escape(figure)}{small}</td>'
