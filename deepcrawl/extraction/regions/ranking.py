"""Which region of a page holds its results: its amount of text, times named factors."""

import math
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from statistics import fmean
from weakref import WeakKeyDictionary

from parsel import Selector

from deepcrawl.dom.page import Page
from deepcrawl.dom.text import INLINE, squeeze, text_length
from deepcrawl.extraction import cues
from deepcrawl.extraction.nodes import Node, Record
from deepcrawl.extraction.regions import signs
from deepcrawl.extraction.regions.candidates import Region, regions_of
from deepcrawl.extraction.regions.shapes import shape_of, typicality
from deepcrawl.extraction.tree import Tree, tree_of
from deepcrawl.lexicon.matching import fold
from deepcrawl.lexicon.notice_words import NO_RESULTS
from deepcrawl.lexicon.total_words import ZERO_HITS

#: The least score at which a region is taken for results.
MIN_SCORE = 14.0
#: Factors for where on the page the records sit. `signs.FACTORS` has those for how they look.
SETTINGS = {
    "the main content": 1.3,
    "boilerplate": 0.1,
    "boilerplate that is most of the page": 0.25,
    "the same, under a longer name": 0.6,
    "an element named results, at least": 0.5,
    "a hidden element": 0.3,
    "a folded box": 0.15,
}
NOTHING_FOUND = "the page says that nothing was found"
_NOTHING_FOUND_FACTORS = {"they show the query": 0.5, "otherwise": 0.03}
_MOST_OF_PAGE, _NEARLY_ALL = 0.6, 0.95
_FULL_RECORD = 300  # characters; more text adds little to a record's worth
_LEAST_TEXT, _LEAST_FRESH = 0.1, 0.002  # floors that keep poor regions in order
_LONGEST_NOTICE = 250
_SAMPLE = 24
_FEWEST_TITLES, _JUST_ENOUGH = 3, 1.05 * MIN_SCORE
_WORDY = re.compile(r"\w")


@dataclass(frozen=True)
class ScoredRegion:
    """A candidate region, and the factors whose product is its score."""

    region: Region
    evidence: dict[str, float]

    @property
    def score(self) -> float:
        return math.prod(self.evidence.values())


_RANKINGS: WeakKeyDictionary[Selector, list[ScoredRegion]] = WeakKeyDictionary()


def texts_of(tree: Tree) -> set[str]:
    """The page's lines, to recognise its template on another page."""
    return set(map(squeeze, tree.text.split("\n")))


def rank(page: Page, template: Collection[str] = ()) -> list[ScoredRegion]:
    """The page's regions, likeliest first. Lines in `template` count for nothing."""
    if template:
        return _Scorer(page, template).ranking()
    if page.selector not in _RANKINGS:
        _RANKINGS[page.selector] = _Scorer(page, ()).ranking()
    return _RANKINGS[page.selector]


class _Scorer:
    """Scores one page's regions, from facts about each node that are worked out once."""

    def __init__(self, page: Page, template: Collection[str]) -> None:
        self.tree = tree_of(page)
        self.url = page.url
        self.stems = cues.query_stems(page)
        self.template = template
        self.own = [""] * len(self.tree.nodes)
        self.linked = [False] * len(self.tree.nodes)
        self.setting = [1.0] * len(self.tree.nodes)
        self.in_main = [False] * len(self.tree.nodes)
        for node in self.tree.nodes:
            if node.size:
                self._survey(node)
        self.notice = next(filter(self._says_nothing_found, self.tree.nodes), None)

    def ranking(self) -> list[ScoredRegion]:
        scored = (ScoredRegion(region, self._weigh(region)) for region in regions_of(self.tree))
        ranking = sorted(scored, key=lambda each: -each.score)
        titles = next(filter(self._are_titles_alone, ranking), None)
        if titles and titles.score < _JUST_ENOUGH:
            # Just enough to be taken, so that they never displace a list that looks like results.
            titles.evidence["they come with the query"] = _JUST_ENOUGH / titles.score
            ranking.sort(key=lambda each: -each.score)
        if ranking[1:] and _only_wraps(ranking[0].region, ranking[1]):
            ranking[0].evidence["it only wraps a list"] = 0.5 * ranking[1].score / ranking[0].score
            ranking.sort(key=lambda each: -each.score)
        return ranking

    def _are_titles_alone(self, scored: ScoredRegion) -> bool:
        """Whether bare links, which look like a menu, answer a query and are on no other page."""
        evidence, records = scored.evidence, scored.region.records[:_SAMPLE]
        if not (self.template and self.stems and len(records) >= _FEWEST_TITLES):
            return False
        if NOTHING_FOUND in evidence or evidence.get("where they sit", 0) < 1:
            return False
        pieces = map(self._pieces, records)
        if not all(each and all(piece.linked for piece in each) for each in pieces):
            return False
        links = [{n.get("href") or "" for n in r.descendants() if n.tag == "a"} for r in records]
        own = {href for each in links if len(each) == 1 for href in each}
        is_fresh = 2 * sum(record.text in self.template for record in records) < len(records)
        is_pager = cues.is_pager(records[0].parent or records[0])
        return is_fresh and not is_pager and sum(map(self._leads_away, own)) == len(records)

    def _leads_away(self, href: str) -> bool:
        return cues.leads_somewhere(href) and not cues.asks_again(href, self.url, self.stems)

    def _survey(self, node: Node) -> None:
        at, above = node.index, node.parent.index if node.parent else 0
        if node.tag not in ("option", "button", "textarea"):
            self.own[at] = node.own_text()
        self.linked[at] = self.linked[above] or node.tag == "a"
        self.in_main[at] = self.in_main[above] or "main" in (node.tag, node.get("role"))
        setting, floor = 1.0, SETTINGS["an element named results, at least"]
        if cues.is_boilerplate(node):
            if node.size <= _MOST_OF_PAGE * self.tree.body.size or node.tag in ("nav", "footer"):
                name = "boilerplate"
            elif " " in cues.names_of(node):
                name = "the same, under a longer name"
            else:
                name = "boilerplate that is most of the page"
            setting = max(SETTINGS[name], floor * cues.names_results(node))
        is_folded = node.parent and node.parent.tag == "details" and node.parent.get("open") is None
        if is_folded and node.tag != "summary":
            setting = min(setting, SETTINGS["a folded box"])
        if node.is_hidden:
            setting = min(setting, SETTINGS["a hidden element"])
        # An element named a sidebar or a tab may still hold one that is named the results.
        is_content = node.tag == "main" or (cues.names_results(node) and node.tag not in INLINE)
        self.setting[at] = min(setting, max(self.setting[above], floor * is_content))

    def _says_nothing_found(self, node: Node) -> bool:
        text, at = self.own[node.index], node.index
        prominent = self.setting[at] > SETTINGS["a hidden element"] or node.tag in ("h1", "h2")
        if not prominent or self.linked[at] or not 0 < len(text) < _LONGEST_NOTICE:
            return False
        says_so = NO_RESULTS.search(text := fold(text)) or ZERO_HITS.search(text)
        return bool(says_so) and not any(each.is_hidden for each in (node, *node.ancestors()))

    def _weigh(self, region: Region) -> dict[str, float]:
        records = region.records[:: 1 + (len(region.records) - 1) // _SAMPLE]
        pieces = [self._pieces(record) for record in records]
        fresh = self._fresh(records, pieces)
        if not any(fresh):
            return {"their text": 0.0}
        agreement = typicality([shape_of(record) for record in records])
        amount = fmean(_worth(size) * (2 * a - 1) for size, a in zip(fresh, agreement, strict=True))
        texts = (record.opening().casefold() for record in records if self.stems)
        asked = sum(any(stem in text for stem in self.stems) for text in texts) / len(records)
        evidence = {
            "their text": max(_LEAST_TEXT, amount * len(region.records)),
            "where they sit": fmean(map(self._setting, records)),
            **signs.factors(region, records, pieces, fmean(agreement), asked),
        }
        if self.notice and not _is_in_a_record(self.notice, region):
            case = "they show the query" if asked > 0.5 and len(records) > 2 else "otherwise"
            evidence[NOTHING_FOUND] = _NOTHING_FOUND_FACTORS[case]
        return evidence

    def _pieces(self, record: Record) -> list[signs.Piece]:
        nodes = self.tree.nodes[record.index + 1 : min(record.end, record.index + signs.MOST_NODES)]
        found = [signs.Piece(self.own[n.index], n, self.linked[n.index]) for n in nodes if n.size]
        found.append(signs.Piece(record.own_text(), record, False))
        return [piece for piece in found if _WORDY.search(piece.text)]

    def _fresh(self, records: list[Record], pieces: list[list[signs.Piece]]) -> list[float]:
        """The length of each record's text, less what the template or other records also have."""
        counts = Counter(text for each in pieces for text in {piece.text for piece in each})
        sizes = []
        for record, each in zip(records, pieces, strict=True):
            size = sum(text_length(piece.text) / counts[piece.text] for piece in each)
            if self.template and size:
                lines = list(map(squeeze, record.opening(5000).split("\n")))
                known = sum(len(line) for line in lines if line in self.template)
                size *= max(_LEAST_FRESH, 1 - known / max(1, sum(map(len, lines))))
            sizes.append(size)
        return sizes

    def _setting(self, record: Record) -> float:
        node = next((n for n in record.children if n.size), record.parent or record)
        in_main = SETTINGS["the main content"] if self.in_main[node.index] else 1.0
        return self.setting[node.index] * in_main


def _only_wraps(region: Region, other: ScoredRegion) -> bool:
    """Whether a would-be lone record holds a convincing list, and nothing else."""
    lone, listed = region.records[0], other.region.records
    if region.records[1:] or len(listed) < 3 or other.score < MIN_SCORE:
        return False
    is_inside = lone.start <= listed[0].start and listed[-1].stop <= lone.stop
    return is_inside and sum(record.size for record in listed) >= _NEARLY_ALL * lone.size


def _worth(size: float) -> float:
    """Concave, so that many records with some text outweigh a few with much."""
    return math.sqrt(min(size, _FULL_RECORD)) + math.log1p(size / _FULL_RECORD)


def _is_in_a_record(notice: Node, region: Region) -> bool:
    """A notice above suggestions may pass for the first record, but comes before any link."""
    first, *others = region.records
    if first.holds(notice) and len(others) > 1:
        return any(n.tag == "a" and n.size and n.index < notice.index for n in first.descendants())
    return any(record.holds(notice) for record in others)
