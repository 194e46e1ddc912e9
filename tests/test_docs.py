"""The links in the Markdown files, and the pages that the source names."""

import re
from functools import cache
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from tests.conftest import ROOT

FOLDERS = ("backend", "benchmarks", "deploy", "docs", "examples", "nat_core", "plugins", "tm_store", "ui")
FILES = sorted([*ROOT.glob("*.md"), *(file for folder in FOLDERS for file in (ROOT / folder).rglob("*.*"))])
PAGES = [file for file in FILES if file.suffix == ".md"]


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def anchors(page):
    """The headings' anchors, as GitHub makes them."""
    titles = (tokens(page)[at + 1] for at, token in enumerate(tokens(page)) if token.type == "heading_open")
    texts = ("".join(part.content for part in title.children) for title in titles)
    return {re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in texts}


def relative_links(page):
    parts = (part for token in tokens(page) for part in token.children or ())
    links = filter(None, (part.attrs.get("href") or part.attrs.get("src") for part in parts))
    return [link for link in links if not urlsplit(link).scheme]


def destination(page, link):
    path, _, anchor = unquote(link).partition("#")
    return (page.parent / path).resolve() if path else page, anchor


def resolves(file, anchor):
    return file.exists() and (not anchor or anchor in anchors(file))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_relative_link_and_anchor_resolves(page):
    assert [link for link in relative_links(page) if not resolves(*destination(page, link))] == []


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    listed = {destination(index, link)[0] for link in relative_links(index)}
    assert {*index.parent.glob("*/*.md")} - listed == set()


def test_every_page_that_the_source_names_exists():
    sources = (file for file in FILES if file.suffix in {".conf", ".html", ".java", ".js", ".md", ".py"})
    named = {name for file in sources for name in re.findall(r"docs/[\w/-]+\.md", file.read_text("utf-8"))}
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []
