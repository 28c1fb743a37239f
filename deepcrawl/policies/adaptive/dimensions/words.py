"""Dividing a region `a` into `a b` and `a -b`."""

import math
from collections import deque
from itertools import islice

import numpy as np

from deepcrawl.model.regions import Region
from deepcrawl.model.steps import Step
from deepcrawl.policies.adaptive.dimensions.base import Dimension, Split
from deepcrawl.policies.adaptive.knowledge import Knowledge
from deepcrawl.policies.adaptive.ledger import Listing
from deepcrawl.policies.adaptive.split_tree import Part
from deepcrawl.words.cooccurrence import Floats, Numbers

_ROWS = 120  # seen records that are looked at to find the candidates
_CANDIDATES = 60
_NEARBY_PRIOR, _INSIDE_PRIOR = 10, 25  # how many records a prior share counts for
_LEAST_SHARE, _MOST_SHARE = 0.01, 0.95
_LEAST_SHOWN = 0.3
_NUMBER_DISCOUNT = 0.8  # a number is often part of a date or a size, shown and not searched
_TIGHT_WORD_LIMIT = 20
# A split is undone if its word was expected in this share of the region or more, and was found in
# under this share of the expected records, and under this many.
_LARGE_SHARE, _SHORTFALL, _FEW_RECORDS = 0.1, 0.15, 50


class ByWord(Dimension):
    """Takes the word that is most likely to halve the region, judging by the records seen."""

    is_exhaustive = True

    def __init__(self, known: Knowledge) -> None:
        self._known = known
        self._undone: deque[str] = deque(maxlen=8)
        self._taken_back: set[Region] = set()

    def split(self, region: Region, size: float) -> Split | Step:
        known, sample = self._known, self._known.sample
        if not known.syntax.can_divide or region.length >= known.operators.longest:
            return []
        # Few records of a region are known before it is read, so those of a wider one stand in.
        shared = max(0, len(region.excluded) - 2) // 2
        nearby = sample.matching(Region(region.required[:-1], region.excluded[:shared]))
        inside = sample.matching(region)
        terms = self._candidates(np.concatenate([_spread(inside), _spread(nearby)]), region)
        if not len(terms):
            return []
        # A word that came by way of few queries is common in those, and not on the site.
        of = sample.describe(terms)
        at_most = (of.sources / sample.sources) ** 2 + _LEAST_SHARE
        overall = np.minimum(of.records / sample.records, at_most)
        around = self._shares(terms, nearby, overall, _NEARBY_PRIOR)
        prior = np.minimum(around, np.sqrt(around * overall))
        shares = self._shares(terms, inside, prior, _INSIDE_PRIOR)
        # Snippets hide words, so more records hold a word than show it.
        shares = 1 - (1 - shares) ** (max(sample.share_shown, _LEAST_SHOWN) ** -2)
        trust = 1 - _NUMBER_DISCOUNT * np.maximum(of.is_number, of.beside_number / (of.records + 1))
        best = int(np.argmax(np.minimum(shares, 1 - shares) * trust))
        word = sample.terms[terms[best]]
        test = known.stop_words.test_for(word)
        if test and test not in known.ledger.listings:
            return Step(test)
        return _with_and_without(region, word, float(shares[best]))

    def retrace(self, outer: Region, inner: Region) -> tuple[Split, int] | None:
        sample, excluded = self._known.sample, inner.excluded[len(outer.excluded) :]
        words = excluded or inner.required[len(outer.required) :]
        if not (words and self._known.syntax.can_divide and outer.contains(inner)):
            return None
        share = sample.count(words[0]) / max(sample.records, 1)
        return _with_and_without(outer, words[0], share), 1 if excluded else 0

    def was_ignored(self, parent: Part, listing: Listing) -> bool:
        """A word that was added without changing the results was dropped by the site."""
        wider, stop_words = self._known.listing_of(parent.region), self._known.stop_words
        if (
            listing.region.required == parent.region.required
            or not wider
            or wider.top != listing.top
        ):
            return False
        is_dropped = wider.total == listing.total if listing.is_exact else bool(stop_words.dropped)
        if is_dropped:
            stop_words.note_dropped(listing.region.required[-1])
        return is_dropped

    def takes_back(self, parent: Part, last: Region) -> bool:
        """Undoes a split whose word matched far fewer records than predicted.

        Such a word is shown and not searched, as a month is, and would use up a tight word limit.
        """
        is_tight = self._known.operators.longest <= _TIGHT_WORD_LIMIT
        too_few = min(_SHORTFALL * parent.size * parent.share_done, _FEW_RECORDS)
        fell_short = parent.share_done > _LARGE_SHARE and parent.found < too_few
        if not (is_tight and fell_short) or last.excluded == parent.region.excluded:
            return False
        # A split that is made again needs no request, so undoing it again would never end.
        if last in self._taken_back:
            return False
        self._taken_back.add(last)
        self._undone.append(last.excluded[-1])
        return True

    def _candidates(self, slots: Numbers, region: Region) -> Numbers:
        """The usable terms that come nearest to matching half of these records."""
        known, stop_words = self._known, self._known.stop_words
        used = region.required + region.excluded
        terms, counts = known.sample.network.neighbours(slots)
        ranked = terms[np.argsort(np.abs(counts - len(slots) / 2), kind="stable")].tolist()
        # Where substrings match, a piece of a used word (`ine` of `eine`) splits off little more.
        overlapping = used if known.operators.verdicts.get("substrings") else ()

        def is_usable(word: str) -> bool:
            is_kept = stop_words.may_exclude(word) and not stop_words.may_be_dropped(word)
            if word in used or word in self._undone or not is_kept:
                return False
            return not any(other in word or word in other for other in overlapping)

        usable = (term for term in ranked if is_usable(known.sample.terms[term]))
        return np.fromiter(islice(usable, _CANDIDATES), np.intp)

    def _shares(self, terms: Numbers, slots: Numbers, prior: Floats, weight: int) -> Floats:
        """Each term's share of these records, as the m-estimate (count + m prior) / (n + m)."""
        slots = _spread(slots, 3 * _ROWS)
        return (self._known.sample.network.counts(terms, slots) + weight * prior) / (
            len(slots) + weight
        )


def _with_and_without(region: Region, word: str, share: float) -> Split:
    share = min(max(share, _LEAST_SHARE), _MOST_SHARE)
    return [(region.requiring(word), share), (region.excluding(word), 1 - share)]


def _spread(slots: Numbers, most: int = _ROWS) -> Numbers:
    return slots[:: max(1, math.ceil(len(slots) / most))]
