"""Results that show nothing but a short link each, and so look like a menu."""

import pytest

from deepcrawl.dom.page import Page
from deepcrawl.extraction.induction.from_pages import find_records
from tests.driver import harvest
from tests.sites import WORDS, Library, titles

LAYOUTS = {
    "list": ("<ul>{}</ul>", "<li>{}</li>"),
    "table": ("<table>{}</table>", "<tr><td>{}</td><td></td></tr>"),
    "boxes": ('<div id="hits">{}</div>', '<div class="hit">{}</div>'),
}


class Titles(Library):
    def __init__(self, layout="list"):
        super().__init__(40)
        self._listing, self._row = LAYOUTS[layout]
        for book, word in zip(self.books, WORDS, strict=False):
            book.title = f"{word.title()} {book.id}"

    def row(self, book, query, rank):
        return self._row.format(f'<a href="/book/{book.id}">{book.title}</a>')

    def listing(self, rows):
        return self._listing.format("".join(rows))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_links_that_come_with_the_query_are_records(tmp_path, layout):
    with Titles(layout) as site:
        result = harvest(tmp_path, seed=site.url, budget=60)
    assert titles(result) == site.titles


def test_a_longer_menu_and_suggested_searches_are_not_taken_for_them(tmp_path):
    class Crowded(Titles):
        def layout(self, content):
            menu = "".join(f'<p><a href="/on/{word}">On the {word}</a></p>' for word in WORDS[:20])
            return super().layout(f"<div>{menu}</div>{content}")

        def heading(self, query, total):
            links = (f'<li><a href="?q={query}+{word}">{query} {word}</a>' for word in WORDS[:20])
            return f"<ol>{''.join(links)}</ol>{super().heading(query, total)}"

    with Crowded() as site:
        result = harvest(tmp_path, seed=site.url, budget=60)
    assert titles(result) == site.titles


@pytest.mark.parametrize(
    ("link", "count"),
    [
        ('<a href="/results/{n}">{n}</a>', 0),
        ('<a href="/find/river/{word}">{word}</a>', 0),
        ('<a href="/book/river-{word}">River {word}</a>', 7),
    ],
)
def test_pagers_and_facets_with_no_query_string_are_told_from_them(link, count):
    def page(query, content):
        form = f'<form action="/find"><input name="q" value="{query}"></form>'
        return Page(f"<main>{form}{content}</main>", f"http://example.org/find/{query}")

    links = "".join(f"<li>{link.format(n=n, word=WORDS[n])}</li>" for n in range(2, 9))
    empty = page("zzz", "<p>Nada</p>")
    assert len(find_records(page("river", f"<ul>{links}</ul>"), empty)) == count
