"""Results in a frame, behind a waiting page, in fragments, or past a link that says nothing."""

import pytest

from tests.driver import harvest
from tests.running import run
from tests.sites import WORDS, Library, titles


def harvest_all(folder, site, **arguments):
    return harvest(folder, seed=site.url, policy="list", terms="the,river", **arguments)


class Indirect(Library):
    def __init__(self, outer):
        super().__init__(24)
        self.outer = outer

    def search(self, visit, query, page):
        if "inner" in visit.params or page > 1:
            return super().search(visit, query, page)
        return self.outer.format(f"/search?q={query}&inner=y")


@pytest.mark.parametrize(
    "outer",
    [
        '<html><frameset cols="20%,*"><frame src="/menu"><frame src="{}"></frameset></html>',
        '<html lang="de"><h1>Treffer</h1><div><iframe title="Liste" src="{}"></iframe></div>',
        "<html><body onload=\"location.href='{}'\"><p>Recherche en cours…</p></body></html>",
    ],
)
def test_an_answer_that_only_leads_to_the_results(tmp_path, outer):
    with Indirect(outer) as site:
        assert titles(harvest_all(tmp_path, site)) == site.titles
    assert not any(visit.path == "/menu" for visit in site.visits)


class Bold(Library):
    """Its labels and its highlights are both in bold."""

    def row(self, book, query, rank):
        title, text = (each.replace(query, f"<b>{query}</b>") for each in (book.title, book.text))
        facts = f"<dd><b>Autor</b>: {book.author}<dd><b>Año</b>: {book.year}"
        return f'<dt><a href="/book/{book.id}">{title}</a> ({book.id % 7} votos){facts}<dd>{text}'

    def listing(self, rows):
        return f"<dl>{''.join(rows)}</dl>"


def test_a_lone_hit_with_bold_words_is_read_as_the_list_is(tmp_path):
    with Bold(30) as site:
        site.books[-1].title, site.books[-1].text = "Zorzal de campo", "Zorzal que canta al alba"
        result = harvest(tmp_path, seed=site.url, policy="list", terms="river,stone,Zorzal")
    [lone] = [record for record in result.records if record["_query"] == "Zorzal"]
    assert (lone["title"], bool(lone["url"])) == ("Zorzal de campo", True)


class Appending(Library):
    """Later pages are bare rows, which a plain link leads to."""

    last_tag = ""

    def pager(self, query, page):
        return f'<a href="/search?q={query}&page={page + 1}">Weitere Treffer laden</a>'

    def search(self, visit, query, page):
        if page == 1:
            return super().search(visit, query, page)
        hits = self.hits(query)
        rows = "".join(self.row(book, query, 0) for book in hits[page * 10 - 10 : page * 10])
        return rows + self.last_tag + self.pager(query, page) * (page * 10 < len(hits))


class Growing(Appending):
    """Its rows are a table's, and a button names them."""

    last_tag = "</tr>"

    def row(self, book, query, rank):
        return f'<tr><td><a href="/book/{book.id}">{book.title}</a><td>{book.author}<td>{book.year}'

    def listing(self, rows):
        return f'<div id="l"><table><tr><th>Title<th>Autor<th>Año{"".join(rows)}</table></div>'

    def pager(self, query, page):
        return f'<button hx-get="/search?q={query}&page={page + 1}">Ver más</button>'


def test_fragments_that_a_button_names(tmp_path):
    with Growing(32) as site:
        result = harvest_all(tmp_path, site)
    assert titles(result) == site.titles
    assert all(record["año"] for record in result.records)


def test_fragments_that_a_link_leads_to(tmp_path):
    with Appending(32) as site:
        assert titles(harvest_all(tmp_path, site)) == site.titles


class Mute(Library):
    """Its links are pictures with no names, and only one of them turns the page."""

    def search(self, visit, query, page):
        return super().search(visit, query, 1 + int(visit.params.get("w", 0)) // 10)

    def pager(self, query, page):
        links = (f"/search?q={query}&z=2", f"/search?q={query}&w={page * 10}")
        return "".join(
            f'<a id="k{n}" href="{url}"><img src="/{n}.gif"></a>' for n, url in enumerate(links)
        )


def test_links_are_tried_where_the_total_says_there_is_more(tmp_path):
    with Mute(35) as site:
        result = harvest_all(tmp_path, site)
    assert titles(result) == site.titles
    assert not result.summary["warnings"]
    assert sum("z" in visit.params for visit in site.searches) == 1


class Odd(Library):
    def answer(self, visit):
        query, _, page = visit.path.removeprefix("/x/").partition("-")
        return self.search(visit, query, len(page)) if page else super().answer(visit)

    def pager(self, query, page):
        return f'<p class="on"><a href="/x/{query}-{"i" * (page + 1)}">Onward, friend</a></p>'


def test_a_next_page_that_is_not_found_is_warned_of_and_can_be_named(tmp_path):
    with Odd(35) as site:
        (warning,) = harvest_all(tmp_path, site).summary["warnings"]
        assert "10 of 35 hits" in warning
        assert "next=CSS" in warning
        (tmp_path / "again").mkdir()
        assert titles(harvest_all(tmp_path / "again", site, next=".on")) == site.titles


def test_rows_names_the_records_and_a_state_keeps_them(tmp_path):
    with Library(15) as site:
        result = harvest_all(tmp_path, site, rows="li.result h3")
        assert titles(result) == site.titles
        assert result.summary["searches"][0]["fields"] == ["title", "url"]
        assert titles(harvest_all(tmp_path, site, rows="li.result h3")) == site.titles
        assert "needs a new state" in harvest_all(tmp_path, site, rows="li").stderr
        assert "not a CSS selector" in harvest_all(tmp_path, site, rows="li[").stderr


def test_what_is_in_no_field_is_in_the_summary_and_the_report(tmp_path):
    class Shop(Library):
        def snippet(self, book, query):
            return f'{book.text}</p><p><a href="/basket?add={book.id}">Buy</a>'

    with Shop(15) as site:
        result = harvest_all(tmp_path, site)
    (unread,) = result.summary["unread_content"]
    assert (unread["kind"], unread["samples"][0]) == ("link", "/basket?add=1")
    assert "/basket?add=1" in result.stderr
    assert run(tmp_path, "report", "state", "-o", "r.html").code == 0
    assert "/basket?add=1" in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize("is_needed", [False, True])
def test_links_lose_the_search_word_if_they_open_without_it(tmp_path, is_needed):
    class Marking(Library):
        def link(self, book, query, rank):
            return f"/book/{book.id}?lang=de&s[]={query}"

        def answer(self, visit):
            is_refused = is_needed and "lang" in visit.params and "s[]" not in visit.params
            return self.home(visit) if is_refused else super().answer(visit)

    with Marking(15) as site:
        result = harvest_all(tmp_path, site)
    assert titles(result) == site.titles
    assert result.records[0]["url"] == f"{site.url}book/1?lang=de" + "&s[]=the" * is_needed


@pytest.mark.parametrize(("odd", "names"), [(None, ["category", "year"]), (75, ["details"])])
def test_a_line_is_split_only_once_many_rows_agree(tmp_path, odd, names):
    class Joined(Library):
        cap = 100

        def row(self, book, query, rank):
            facts = f"{'Reprint • ' * (book.id == odd)}{book.author} • {book.year}"
            return (
                f'<li class="result"><h3><a href="/book/{book.id}">{book.title}</a></h3><p>{facts}'
            )

    with Joined(80) as site:
        result = harvest(tmp_path, seed=site.url, policy="list", terms="the")
    assert result.summary["searches"][0]["fields"][2:] == names


def test_exploring_spends_its_requests_where_records_come_from(tmp_path):
    class Several(Library):
        def home(self, visit):
            others = (f'<form action="/{n}"><input type=search name=q></form>' for n in ("a", "b"))
            return super().home(visit).replace("<main>", "<main>" + "".join(others))

        def answer(self, visit):
            is_barren = visit.path in ("/a", "/b")
            return self.nothing(visit.params["q"]) if is_barren else super().answer(visit)

    with Several(400) as site:
        terms = ",".join(WORDS)
        harvest(tmp_path, seed=site.url, explore=1, budget=110, policy="list", terms=terms)
    assert 0 < sum(visit.path in ("/a", "/b") for visit in site.visits) < 0.7 * len(site.searches)
