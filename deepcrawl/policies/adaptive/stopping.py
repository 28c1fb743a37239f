"""Whether a crawl has seen everything, or has no more to gain."""

from array import array

from deepcrawl.model.steps import Outcome, Paging, Query
from deepcrawl.policies.adaptive.knowledge import Knowledge
from deepcrawl.policies.adaptive.ledger import Listing

_NEXT_TO_NOTHING = 0.002  # of the records so far
_SHORTEST_STRETCH = 20  # requests
_STRETCH_SHARE = 1 / 8  # of all requests, which is added to it
_PATIENCE_WHILE_MISSING = 3  # nothing is found yet, or a total says that there is more
_MOST_OF = 0.75
_CHECKED_HITS = 25


class StoppingRule:
    """Stop when the empty query's listing accounts for every record, or returns have dried up."""

    def __init__(self, known: Knowledge) -> None:
        self._known = known
        self._curve = array("q")  # records after each request that aimed at new ones
        self._checked = 0  # hits of whole listings since the last new record

    def observe(self, outcome: Outcome, listing: Listing, is_probe: bool) -> None:
        if not is_probe:
            self._curve.append(self._known.sample.records)
        if outcome.new:
            self._checked = 0
        elif outcome.hits and self._known.ledger.is_whole(listing) and listing.query != Query():
            self._checked += listing.hits

    def is_worn_out(self, patience: int) -> bool:
        """Whether the last stretch of requests, longer with `patience`, added next to nothing."""
        curve, records = self._curve, self._known.sample.records
        if not records or self._known.ledger.largest_total - records > _NEXT_TO_NOTHING * records:
            patience = max(patience, _PATIENCE_WHILE_MISSING)
        stretch = patience * _SHORTEST_STRETCH
        if records:
            stretch += int(min(patience, 2) * _STRETCH_SHARE * len(curve))
        return len(curve) > stretch and records - curve[-stretch - 1] <= _NEXT_TO_NOTHING * records

    @property
    def is_plainly_unfinished(self) -> bool:
        """Whether a total counts far more records, or most were met only once (Good-Turing)."""
        sample = self._known.sample
        is_outcounted = sample.records < _MOST_OF * self._known.ledger.largest_total
        may_meet_again = sample.records > 0 and not self._known.peels  # which leaves held ones out
        return is_outcounted or (may_meet_again and sample.share_once > _MOST_OF)

    def has_seen_all_of(self, listing: Listing) -> bool:
        """Whether this listing of the empty query is the whole site, and all of it has been seen.

        Records are counted, not pages, since an unstable order repeats some and skips others.
        """
        ledger, records = self._known.ledger, self._known.sample.records
        if listing.is_exact and listing.unread:
            return records == listing.total == ledger.largest_total
        if listing.paging is not Paging.END or not listing.hits == records >= ledger.largest_total:
            return False
        # One page may be just the latest records, and a round number may be a cap.
        if ledger.is_whole(listing) and (listing.pages > 1 or listing.is_exact):
            return True
        return self._checked >= min(_CHECKED_HITS, records)
