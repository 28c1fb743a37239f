"""What a page's markup and wording say about its parts."""

import re
from collections.abc import Sequence
from functools import lru_cache
from urllib.parse import unquote

from deepcrawl.dom.grid import span
from deepcrawl.dom.links import join
from deepcrawl.dom.page import Page
from deepcrawl.extraction.nodes import Node, Record
from deepcrawl.extraction.tally import commonest
from deepcrawl.forms.controls import text_boxes
from deepcrawl.forms.submission import query_pairs, without_query
from deepcrawl.lexicon.column_words import ADVERT_BADGE, ICON_FONT
from deepcrawl.lexicon.form_words import SEARCH
from deepcrawl.lexicon.markup_names import ABOUT_NEIGHBOUR, ADVERT_NAME, BOILERPLATE, ITEM, RESULTS
from deepcrawl.lexicon.matching import fold, spell_out
from deepcrawl.lexicon.paging_words import PAGER_TEXT
from deepcrawl.lexicon.parameter_names import QUERY_NAME
from deepcrawl.lexicon.value_kinds import MASKED

_BOILERPLATE_TAGS = frozenset({"nav", "footer", "header", "aside", "dialog", "select", "menu"})
_BOILERPLATE_ROLES = frozenset(
    {"navigation", "banner", "contentinfo", "complementary", "menu", "menubar", "dialog", "tablist"}
)
_WORD_EDGE = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_\d]+")
_HEX = re.compile(r"(?<![^\W_])(?=[a-f]*\d)[\da-f]{4,}(?![^\W_])")  # "9ad4" is no advert
_LONGEST_PAGER = 120  # characters
_LONGEST_BADGE = 25
_OPENING = 60  # nodes of a record
_HOST = re.compile(r"\s*(?:https?:)?//([^/?#]+)")


@lru_cache(maxsize=8192)
def words_in_name(name: str) -> str:
    """`searchResult_item2` as `search result item`."""
    return " ".join(_WORD_EDGE.sub(" ", _HEX.sub(" ", name)).lower().split())


def names_of(node: Node) -> str:
    return words_in_name(" ".join([*node.classes, node.get("id") or ""]))


def words_on(link: Node) -> str:
    """What a link says, if only in a tooltip or through its picture."""
    said = (n.get(name) for n in link.subtree()[:4] for name in ("aria-label", "title", "alt"))
    is_drawn = any(
        ICON_FONT.search(n.get("class") or "") and n.size == link.size for n in link.subtree()[:4]
    )
    return ("" if is_drawn else link.text) or next(filter(None, said), "")


def is_boilerplate(node: Node) -> bool:
    """Whether its tag or name makes it a menu, a footer, a facet, an advert or the like."""
    if node.tag in ("body", "html", "main"):
        return False
    if node.tag in _BOILERPLATE_TAGS or node.get("role") in _BOILERPLATE_ROLES:
        return True
    names = (words_in_name(name) for name in (*node.classes[:3], node.get("id") or ""))
    return any(BOILERPLATE.search(name) and not ABOUT_NEIGHBOUR.search(name) for name in names)


def names_results(node: Node) -> bool:
    return bool(RESULTS.search(names_of(node)))


def names_item(node: Node) -> bool:
    return node.tag == "article" or bool(node.get("itemtype") or ITEM.search(names_of(node)))


def leads_somewhere(href: str | None) -> bool:
    return bool(href) and not str(href).strip().lower().startswith(("#", "javascript:"))


def is_pager(node: Node) -> bool:
    """Whether it holds only page numbers, counting up. A grid's pager is a row like any other."""
    if node.size > _LONGEST_PAGER or not PAGER_TEXT.fullmatch(text := node.text):
        return False
    numbers = [int(number) for number in re.findall(r"\d{1,6}", text)]
    counts = len(numbers) > 1 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    return counts and any(each.tag == "a" for each in node.descendants())


def is_masked(text: str) -> bool:
    return ("protected]" in text or "bots" in text) and bool(MASKED.fullmatch(text))


def without_spanning_rows(records: list[Record]) -> list[Record]:
    """Without a table's pagers and headings: rows of one wide cell, among rows of several."""
    rows = [each for each in records if len(each.children) == 1 and each.children[0].tag == "tr"]
    wide = {
        each
        for each in rows
        if len(cells := each.children[0].children) == 1 and span(cells[0].element, "colspan") > 1
    }
    return [each for each in records if each not in wide] if 2 * len(wide) < len(rows) else records


def without_adverts(records: list[Record]) -> list[Record]:
    """Without those that are marked as adverts, and lead to another host than the rest do."""
    hosts = [_host(record) for record in records]
    usual = commonest(hosts)[0]
    pairs = zip(records, hosts, strict=True)
    return [record for record, host in pairs if host in ("", usual) or not _says_advert(record)]


def _host(record: Record) -> str:
    links = (node for node in record.descendants()[:_OPENING] if node.tag == "a" and node.size)
    found = _HOST.match(next((link.get("href") or "" for link in links), ""))
    return found[1] if found else ""


def _says_advert(record: Record) -> bool:
    return any(
        ADVERT_NAME.search(f"{names_of(node)} {node.get('rel') or ''}")
        or (node.size < _LONGEST_BADGE and ADVERT_BADGE.fullmatch(fold(node.text)))
        for node in record.descendants()[:_OPENING]
    )


def query_stems(page: Page) -> tuple[str, ...]:
    """The beginnings of the words that were searched for, as far as the page shows them."""
    asked = [*((box.name, box.value) for box in text_boxes(page.root)), *query_pairs(page.url)]
    values = " ".join(value for name, value in asked if _names_query(name) or name.lower() == "p")
    words = re.findall(r"[^\W\d_]{2,}", values.casefold())
    return tuple(dict.fromkeys(word[: max(4, len(word) - 3)] for word in words))[:20]


def asks_again(href: str, url: str, stems: Sequence[str]) -> bool:
    """Whether a link on the results at `url` is another search, as a facet or a suggestion is."""
    here, there = without_query(url), without_query(join(url, href))
    if here == there and any(_names_query(name) for name, _ in query_pairs(href)):
        return True
    shared = set(here.split("/")[3:]) & set(there.split("/")[3:])  # as in /find/river/books
    return any(unquote(step).casefold().startswith(tuple(stems)) for step in shared)


def _names_query(name: str) -> bool:
    return bool(QUERY_NAME.search(name := spell_out(name)) or SEARCH.search(name))


def language_of(node: Node) -> str:
    """The language that its page declares, with no region; empty if there is none."""
    return re.split(r"[^a-z]", (node.tree.root.get("lang") or "").lower())[0]
