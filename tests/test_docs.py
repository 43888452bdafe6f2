"""The docs say what the code does."""

import dataclasses
import re
import runpy
from pathlib import Path

import pytest

from cardd.protocol.errors import ByeCode, Code
from cardd.protocol.messages import REQUESTS
from cardd.server.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]


def test_the_generated_pages_are_current():
    pages = runpy.run_path(str(ROOT / "docs" / "generate.py"))["pages"]()
    assert pages
    for path, text in pages.items():
        assert path.read_text("utf-8") == text, "run `make docs`"


def test_every_request_and_code_is_documented():
    pages = "docs/bots/protocol.md", "docs/host/tournaments.md"
    page = "".join((ROOT / name).read_text("utf-8") for name in pages)
    assert [name for name in (*REQUESTS, *Code, *ByeCode) if f"`{name}`" not in page] == []


def test_every_setting_is_documented():
    page = (ROOT / "docs/host/hosting.md").read_text("utf-8")
    flags = ["--" + field.name.replace("_", "-") for field in dataclasses.fields(Settings)]
    assert [flag for flag in flags if f"`{flag}`" not in page] == []


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    if not (anchor and target.exists()):
        return target.exists()
    headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
    return anchor in {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)", page.read_text("utf-8"))
    assert [link for link in links if not leads_somewhere(page, link)] == []
