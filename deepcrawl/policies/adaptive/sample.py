"""The records seen so far, tallied by the search terms that would match them."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from deepcrawl.model.regions import Region
from deepcrawl.model.steps import Hit
from deepcrawl.words.cooccurrence import Cooccurrence, Floats, Numbers, Row
from deepcrawl.words.languages import commonest, frequencies, language_of
from deepcrawl.words.lots import RESERVED, STEM, lot
from deepcrawl.words.tokens import OPERATORS, has_digit, is_plain_word

# Tallies cover every record. Only the latest are kept term by term, which keeps the cost flat.
MAX_KEPT = 30_000
MAX_TERMS = 300_000
_MOST_WORDS, _MOST_TERMS = 200, 2_000  # of one sighting, and of one record

_STEPS = {"novelty": 0.02, "share shown": 0.03, "visibility": 0.005}  # of the moving averages
_LEAST_NOVELTY, _MOST_NOVELTY, _LEAST_VISIBILITY = 0.01, 0.97, 0.1
_LABEL_SHARE, _LABEL_RECORDS = 0.95, 20
ON_EVERY_RECORD = 0.85  # of the records; a word that is on more may be the template's

_RECENT_SHARE, _FEWEST_RECENT, _SOURCE_DECAY = 0.1, 150, 0.9
_FIRST_IDEOGRAPH, _LETTERS_AN_IDEOGRAPH = "\u2e80", 3
_FIRST_LOOK, _LAST_LOOK = 5, 1_000  # records, at which their language is judged
_UNSEEN_WORDS = 8_000
_ALIKE = 1.25  # a prefix's records, over those of the word that it spells
# "Not" may be the only common word of a short record. In quotes, no site takes it for an operator.
_IN_QUOTES = {word: f'"{word}"' for word in OPERATORS}
QUOTED = frozenset(_IN_QUOTES.values())
_OF_A_RECORD = 5  # the first tallies, to which each record adds its own
_ONCE, _LENGTHS, _UNCOVERED = 1, 3, 4


class Terms(NamedTuple):
    """What is known of each term, as columns."""

    records: Floats  # that it matches
    once: Floats  # those seen only once
    sightings: Floats  # of them all
    lengths: Floats  # their summed log lengths
    uncovered: Floats  # those that hold no closed word
    sources: Floats  # queries that brought new ones
    recent: Floats  # its records, with the older ones counting for less
    recent_sources: Floats
    beside_number: Floats  # its records in which it stands next to one, as in a date
    letters: Floats
    is_ideograph: Floats
    is_number: Floats
    is_piece: Floats
    stays_unpacked: Floats  # it is left for the audit, is an operator, or was in a failed pack
    frequency: Floats  # in the language of the records, or 0
    stem_asked: Floats
    times_asked: Floats
    own: Floats  # records that its own queries brought
    left: Floats  # hits that its last query could not reach
    rests_until: Floats  # the page before which it would only bring the same hits again
    is_spent: Floats
    is_closed: Floats


class Sample:
    """The `traits` of each term, and the `network` of the terms and the latest records.

    A term is a word, or a piece of one where the site matches pieces. A slot is a kept record.
    """

    def __init__(self) -> None:
        self.network = Cooccurrence()
        self.terms: list[str] = []
        self.numbers: dict[str, int] = {}
        self._table: Floats = np.zeros((1024, len(Terms._fields)))
        self.traits = Terms(*self._table.T)
        self.recent = self.recent_sources = 0.0
        self.records = 0
        self.language: str | None = None
        self._frequencies: Mapping[str, float] = {}
        self._look_due = _FIRST_LOOK
        self.sightings = 0
        self.novelty = 0.9  # the recent share of hits that were new
        self.visibility = 0.9  # how often a record had shown the word that found it again
        self.share_shown = 1.0  # of the words asked for, in the latest hits
        self.pages = 0
        self.sources = 0  # queries that brought new records
        self._last_source, self._lately = -1, 0
        self._totals: Floats = np.zeros(_OF_A_RECORD)  # as of a term that every record held
        self._source: Numbers = np.full(1024, -1)  # the last query that brought each term
        self._pieces: Callable[[str], Iterable[str]] | None = None
        self._terms_of: dict[str, tuple[int, ...]] = {}
        self._forms: defaultdict[str, list[int]] = defaultdict(list)
        self._slots: dict[str, int] = {}
        self._row_tallies: Floats = np.zeros((1024, _OF_A_RECORD))

    def add_page(self, hits: Sequence[Hit], asked: Sequence[str], source: int) -> None:
        """Tallies a page of the query numbered `source`, whose records all match `asked`."""
        self.pages += 1
        if len(self.network.rows) > MAX_KEPT:
            self._forget_older_half()
        fresh = []
        required = {term for term in map(self.number, asked) if term is not None}
        for hit in hits:
            row = self._row_of(hit.words[:_MOST_WORDS])
            if required:
                hidden = sorted(required.difference(row.tolist()))
                shown = 1 - len(hidden) / len(required)
                self.share_shown += _STEPS["share shown"] * (shown - self.share_shown)
                row = np.concatenate([row, np.array(hidden, np.int32)]) if hidden else row
            slot = self._slots.get(hit.id)
            if slot is None:
                slot = self._keep(hit, row)
                fresh += [row] * hit.new
            else:
                self._sight_again(slot)
                added = self._extend(slot, row)
                if asked:
                    shown = _LEAST_VISIBILITY if self.numbers.get(asked[-1]) in added else 1
                    self.visibility += _STEPS["visibility"] * (shown - self.visibility)
        self.sightings += len(hits)
        if hits:
            share = min(max(len(fresh) / len(hits), _LEAST_NOVELTY), _MOST_NOVELTY)
            self.novelty += (share - self.novelty) * max(_STEPS["novelty"], 1 / (self.pages + 2))
        if fresh:
            self._count_fresh(fresh, required, source)
        if self._look_due <= min(self.records, _LAST_LOOK):
            self._look_due = 4 * self.records
            self._judge_language()

    def _judge_language(self) -> None:
        """The language's common words become terms, as records may hold more than they show."""
        counts = {word: self.count(word) for word in self._terms_of}
        if (language := language_of(counts)) == self.language:
            return
        self.language, self._frequencies = language, frequencies(language) if language else {}
        for word in commonest(language, _UNSEEN_WORDS) if language else ():
            self.number(word)
        self.traits.frequency[: len(self.terms)] = list(map(self._frequency_of, self.terms))

    def _frequency_of(self, term: str) -> float:
        return self._frequencies.get(term.strip('"').casefold(), 0)

    def describe(self, terms: Numbers) -> Terms:
        return Terms(*self._table[terms].T)

    def note_asked(self, term: int, times: int) -> None:
        self.traits.times_asked[term] += times
        start = self.numbers.get(f"{self.terms[term]}*")
        if start and self.traits.records[start] < _ALIKE * self.traits.records[term]:
            self.traits.times_asked[start] += times  # `make*` would bring what `make` has
        if not self.traits.is_piece[term]:
            self.traits.stem_asked[self._forms[_stem(self.terms[term])]] = True

    def close(self, word: str) -> None:
        """Every record that the word matches has been seen."""
        self.traits.is_closed[self.numbers[word]] = True
        for slot in self.network.holders(self.numbers[word]).tolist():
            if self._row_tallies[slot, _UNCOVERED]:
                self._row_tallies[slot, _UNCOVERED] = 0
                self.traits.uncovered[self.network.rows[slot]] -= 1

    def _count_fresh(self, rows: list[Row], asked: set[int], source: int) -> None:
        traits, known = self.traits, len(self.terms)
        if source != self._last_source:
            decay = math.exp(-self._lately / max(_RECENT_SHARE * self.records, _FEWEST_RECENT))
            traits.recent[:known] *= decay
            traits.recent_sources[:known] *= _SOURCE_DECAY
            self.recent *= decay
            self.recent_sources = self.recent_sources * _SOURCE_DECAY + 1
            self.sources += 1
            self._last_source, self._lately = source, 0
        self.recent += len(rows)
        self._lately += len(rows)
        self._source[list(asked)] = source
        terms, counts = np.unique(np.concatenate(rows), return_counts=True)
        traits.recent[terms] += counts * ~np.isin(terms, list(asked), kind="sort")
        terms = terms[self._source[terms] != source]
        self._source[terms] = source
        traits.sources[terms] += 1
        traits.recent_sources[terms] += 1

    def match_pieces(self, pieces: Callable[[str], Iterable[str]]) -> None:
        """From now on, and for the kept records, a word is matched by its `pieces` too."""
        self._pieces = pieces
        # A word on every record is a printed label, and the site does not search its pieces.
        most = max(_LABEL_RECORDS, _LABEL_SHARE * self.records)
        labels = np.flatnonzero(self.traits.records > most)
        self._terms_of = {self.terms[term]: (term,) for term in labels.tolist()}
        for slot, row in enumerate(self.network.rows):
            self._extend(slot, self._row_of([self.terms[term] for term in row.tolist()]))

    def number(self, term: str, is_piece: bool = False) -> int | None:
        """The term's number, given now if it is new. None for what cannot be asked."""
        number = self.numbers.get(term)
        may_ask = number is None and (term in QUOTED or is_plain_word(term.rstrip("*")))
        if may_ask and len(self.terms) < MAX_TERMS:
            number = self.numbers[term] = len(self.terms)
            self.terms.append(term)
            if number == len(self._table):
                self._table = _doubled(self._table)
                self.traits = Terms(*self._table.T)
                self._source = np.concatenate([self._source, np.full(number, -1)])
            traits, forms = self.traits, self._forms[_stem(term)]
            traits.is_ideograph[number] = is_wide = term[0] >= _FIRST_IDEOGRAPH
            width = _LETTERS_AN_IDEOGRAPH if is_wide else 1
            traits.letters[number], traits.is_piece[number] = width * len(term), is_piece
            traits.is_number[number] = has_digit(term)
            traits.stays_unpacked[number] = not is_piece and (
                lot(term) < RESERVED or term in QUOTED
            )
            traits.frequency[number] = self._frequency_of(term)
            if not is_piece:
                traits.stem_asked[number] = traits.stem_asked[forms[0]] if forms else 0
                forms.append(number)
        return number

    def is_word(self, term: str) -> bool:
        """Whether the term was seen on its own."""
        return term in self._terms_of

    def count(self, term: str) -> int:
        """The seen records that the term matches."""
        number = self.numbers.get(term)
        return 0 if number is None else int(self.traits.records[number])

    def may_be_label(self, word: str) -> bool:
        """Whether it mostly stands beside a number, as a month or a unit does."""
        number = self.numbers.get(word)
        return number is None or 2 * self.traits.beside_number[number] > self.traits.records[number]

    @property
    def novelty_odds(self) -> float:
        return math.log(self.novelty / (1 - self.novelty))

    @property
    def share_once(self) -> float:
        return (max(float(self._totals[_ONCE]), 0) + 1) / (self.records + 1)

    @property
    def mean_log_length(self) -> float:
        return float(self._totals[_LENGTHS]) / max(self.records, 1)

    @property
    def words_shown(self) -> float:
        return self.records * math.exp(self.mean_log_length)

    def candidates(self) -> Numbers:
        """The terms that records have shown, and the common words of their language."""
        return np.flatnonzero(self.traits.records + self.traits.frequency > 0)

    def is_candidate(self, term: str) -> bool:
        return bool(self.count(term)) or (term in self.numbers and bool(self._frequency_of(term)))

    def held(self, record: str, terms: Iterable[str]) -> list[str]:
        """Those of the terms that a record of the latest page is known to match."""
        row = set(self.network.rows[self._slots[record]].tolist())
        return [term for term in terms if self.numbers.get(term) in row]

    def numbers_of(self, terms: Iterable[str]) -> list[int]:
        """A term that was never seen gets a number that no record has."""
        return [self.numbers.get(term, -1) for term in terms]

    def matching(self, region: Region) -> Numbers:
        """The kept records that match a region's words. Its choices cannot be told from them."""
        words = region.required, region.excluded, region.alternatives
        return self.network.matching(*map(self.numbers_of, words))

    def slots_of(self, records: Iterable[str]) -> list[int]:
        return [self._slots[record] for record in records if record in self._slots]

    def _row_of(self, words: Iterable[str]) -> Row:
        known = self._terms_of
        terms = chain.from_iterable(known.get(word) or self._learn(word) for word in words)
        return np.fromiter(dict.fromkeys(terms), np.int32)

    def _learn(self, word: str) -> tuple[int, ...]:
        pieces = self._pieces(word) if self._pieces else ()
        whole = self.number(_IN_QUOTES.get(word, word))
        numbers = (whole, *(self.number(piece, is_piece=True) for piece in pieces))
        terms = tuple(number for number in numbers if number is not None)
        if len(self._terms_of) < MAX_TERMS:
            self._terms_of[word] = terms
        return terms

    def _keep(self, hit: Hit, row: Row) -> int:
        slot = self._slots[hit.id] = self.network.add(row)
        if slot == len(self._row_tallies):
            self._row_tallies = _doubled(self._row_tallies)
        is_uncovered = not self.traits.is_closed[row].any()
        self._row_tallies[slot] = 1, 1, 1, math.log(len(hit.words) + 1), is_uncovered
        if hit.new:
            self._totals += self._row_tallies[slot]
            self.records += 1
            self._table[row, :_OF_A_RECORD] += self._row_tallies[slot]
            self._note_neighbours_of_numbers(hit.words[:_MOST_WORDS])
        else:  # forgotten, or first seen outside the results: count it as its second sighting
            self._sight_again(slot)
        return slot

    def _note_neighbours_of_numbers(self, words: Sequence[str]) -> None:
        places = [place for place, word in enumerate(words) if word[0].isdigit()]
        beside = {
            word
            for place in places
            for word in (*words[max(place - 1, 0) : place], *words[place + 1 : place + 2])
        }
        if terms := [term for word in beside for term in self._terms_of.get(word, ())]:
            self.traits.beside_number[terms] += 1

    def _sight_again(self, slot: int) -> None:
        change = np.array([0, -self._row_tallies[slot, _ONCE], 1, 0, 0])
        self._totals += change
        self._row_tallies[slot] += change
        self._table[self.network.rows[slot], :_OF_A_RECORD] += change

    def _extend(self, slot: int, row: Row) -> list[int]:
        """A later snippet, or the record's own page, may show more of its words."""
        known = self.network.rows[slot]
        if known.tobytes() == row.tobytes() or len(known) > _MOST_TERMS:
            return []
        if more := sorted({*row.tolist()} - {*known.tolist()}):
            self.network.extend(slot, more)
            self._table[more, :_OF_A_RECORD] += self._row_tallies[slot]
        return more

    def _forget_older_half(self) -> None:
        half = len(self.network.rows) // 2
        self._slots = {id_: slot - half for id_, slot in self._slots.items() if slot >= half}
        self.network.forget_first(half)
        self._row_tallies = np.roll(self._row_tallies, -half, axis=0)


def _stem(word: str) -> str:
    return word.removesuffix("s")[:STEM]


def _doubled(table: Floats) -> Floats:
    return np.concatenate([table, np.zeros_like(table)])
