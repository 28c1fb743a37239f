"""Finding the common words that a site silently drops from a query."""

from dataclasses import dataclass

from deepcrawl.model.regions import Region
from deepcrawl.model.steps import Answer, Outcome, Query
from deepcrawl.policies.adaptive.sample import ON_EVERY_RECORD, QUOTED, Sample
from deepcrawl.policies.adaptive.syntax.spelling import Syntax
from deepcrawl.words.tokens import is_plain_word

_MOST_WITNESSES = 12
_COMMON = 0.04  # of the records
_SHORT, _LONGEST = 3, 6  # bytes of a very short word, and letters of the longest stop word
_FEWEST_HITS, _FULL_PAGE = 3, 10
_FIRST_TESTS, _WITNESS_TRIES = 2, 3
_TESTS_AFTER_A_DROP = 6


@dataclass(frozen=True)
class _Witness:
    """A word's first page, with the words that each hit shows."""

    word: str
    shown: dict[str, frozenset[str]]
    total: int | None  # if exact

    def is_unchanged(self, outcome: Outcome) -> bool:
        is_same_page = {hit.id for hit in outcome.hits} == self.shown.keys()
        return is_same_page and (not outcome.total_is_exact or self.total in (None, outcome.total))


class StopWords:
    """A word is dropped if adding it to a query leaves the results just as they were.

    A test costs a request, so testing ends after a few words in a row have passed. At the first
    dropped word, `+word` is tried, which makes some sites keep it.
    """

    def __init__(self, sample: Sample, syntax: Syntax) -> None:
        self.dropped: set[str] = set()
        self.alone: set[str] = set()  # found nothing beside exclusions, or were dropped there
        self.unsearched: set[str] = set()  # shown with records, as a date or a label may be
        self._sample = sample
        self._syntax = syntax
        self._witnesses: dict[str, _Witness] = {}
        self._tried: set[str] = set()  # long words that were asked, and did not become witnesses
        self._tested: set[str] = set()
        self._tests_left = _FIRST_TESTS
        self._insisting: tuple[Query, _Witness] | None = None
        self._has_insisted = False

    def missing_witness(self) -> Query | None:
        """A long word to ask, if all that were asked so far may be stop words themselves."""
        witnesses = self._witnesses.values()
        has_one = any(len(w.word) > _LONGEST or len(w.shown) < _FULL_PAGE for w in witnesses)
        if has_one or self._tested or len(self._tried) >= _WITNESS_TRIES:
            return None
        sample = self._sample
        words = (word for word in sample.terms if len(word) > _LONGEST and sample.is_word(word))
        usable = (word for word in words if not (self._is_label(word) or word in self._tried))
        word = max(usable, key=self._likely_hits, default=None)
        return Query(word) if word else None

    def test_for(self, word: str) -> Query | None:
        """The query that must be asked before a split may rest on this word, if any."""
        if self._insisting:
            return self._insisting[0]
        if not self._is_suspect(word):
            return None
        witnesses = (w for w in self._witnesses.values() if self._can_tell(w, word))
        witness = min(witnesses, key=lambda w: self._sample.count(w.word), default=None)
        return self._syntax.write(Region((witness.word, word))) if witness else None

    def is_test(self, query: Query, region: Region) -> bool:
        if self._insisting and query == self._insisting[0]:
            return True
        if region.choices or not region.length == len(region.required) == 2:
            return False
        first, word = region.required
        witness = self._witnesses.get(first)
        return bool(witness and self._is_suspect(word) and self._can_tell(witness, word))

    def observe(self, outcome: Outcome, region: Region) -> None:
        query = outcome.step.query
        if self._insisting and query == self._insisting[0]:
            if outcome.hits and not self._insisting[1].is_unchanged(outcome):
                self._syntax.insistence = "+"
                self.dropped.clear()
                self.alone.clear()
                self._tests_left = _FIRST_TESTS
            self._insisting = None
        elif self.is_test(query, region):
            self._judge(self._witnesses[region.required[0]], region.required[1], outcome)
        elif is_plain_word(query.text):
            if len(self._witnesses) < _MOST_WITNESSES and len(outcome.hits) >= _FEWEST_HITS:
                shown = {hit.id: frozenset(hit.words) for hit in outcome.hits}
                self._witnesses[query.text] = _Witness(query.text, shown, outcome.exact_total)
            elif len(query.text) > _LONGEST:
                self._tried.add(query.text)

    def may_be_dropped(self, word: str) -> bool:
        """Where some words are dropped, a very short common one is taken to be, with no test."""
        drops_some = bool(self.dropped) and not self._insisting
        return word in self.dropped or (drops_some and is_short(word) and self._is_common(word))

    def may_exclude(self, term: str) -> bool:
        """Whether excluding the term can be expected to remove the records that show it."""
        return not (term in QUOTED or term in self.unsearched)

    def note_dropped(self, word: str) -> None:
        self.dropped.add(word)
        self.alone.add(word)
        self._tests_left = _TESTS_AFTER_A_DROP

    def note_unanswered(self, word: str) -> None:
        """Some engines refuse a query that has only exclusions left, once its word is dropped."""
        sample = self._sample
        if self._is_common(word) and not sample.traits.times_asked[sample.numbers[word]]:
            self.alone.add(word)

    def must_stand_alone(self, word: str) -> bool:
        return word in self.alone or self.may_be_dropped(word)

    def _judge(self, witness: _Witness, word: str, outcome: Outcome) -> None:
        self._tested.add(word)
        self._tests_left -= 1
        holders = {record for record, words in witness.shown.items() if word in words}
        if witness.is_unchanged(outcome):
            self.note_dropped(word)
            if not self._has_insisted:
                self._has_insisted = True
                self._insisting = self._syntax.write(Region((witness.word, f"+{word}"))), witness
        elif len(holders) > max(2, 2 * len(outcome.hits)) and outcome.answer is not Answer.FAILED:
            self.unsearched.add(word)  # the query missed most of the hits known to show it

    def _is_label(self, word: str) -> bool:
        sample = self._sample
        return sample.may_be_label(word) or sample.count(word) > ON_EVERY_RECORD * sample.records

    def _likely_hits(self, word: str) -> tuple[int, float]:
        sample = self._sample
        return sample.count(word), sample.traits.frequency[sample.numbers[word]]

    def _is_suspect(self, word: str) -> bool:
        may_test = self._tests_left > 0 and word not in self._tested and len(word) <= _LONGEST
        return may_test and self._is_common(word)

    def _is_common(self, word: str) -> bool:
        sample = self._sample
        return sample.is_word(word) and sample.count(word) > _COMMON * sample.records

    def _can_tell(self, witness: _Witness, word: str) -> bool:
        """Whether the witness is no stop word itself, and has a hit that seems to lack the word."""
        looks_dropped = is_short(witness.word) and len(witness.shown) >= _FULL_PAGE
        if witness.word == word or witness.word in self.dropped or looks_dropped:
            return False
        return any(word not in words for words in witness.shown.values())


def is_short(word: str) -> bool:
    return len(word.encode()) <= _SHORT
