"""Every query asked so far, and what their pages say of the site's page size, cap and totals."""

from collections import Counter
from dataclasses import dataclass

from deepcrawl.model.completeness import is_read_whole
from deepcrawl.model.regions import Region
from deepcrawl.model.steps import Answer, Outcome, Paging, Query, Step

# A list that ends on a multiple of this may have been cut there.
_ROUND = 25
# The evidence that shows a cap at a round number, and at another. A list that ends there on a full
# page counts one, and a list that was cut there counts two.
_ROUND_CAP_EVIDENCE, _CAP_EVIDENCE = 2, 4
_RIGHT_FOR_EACH_WRONG = 4  # totals, if they are to be relied on


@dataclass(slots=True, eq=False)
class Listing:
    """The results of one query, as far as they have been read."""

    query: Query
    region: Region
    number: int
    answer: Answer = Answer.FAILED  # of the first page
    top: int = 0  # a hash of the first page's records, to compare within this process
    total: int | None = None
    is_exact: bool = False
    expected: float = 0  # hits, by the forecast
    pages: int = 0
    hits: int = 0
    new: int = 0
    last_new: int = 0
    stale_pages: int = 0  # in a row, up to the last
    paging: Paging = Paging.END
    is_broken_off: bool = False  # a promised page was not delivered

    @property
    def has_matches(self) -> bool:
        return self.answer in (Answer.RESULTS, Answer.TOO_MANY)

    @property
    def unread(self) -> int:
        """The hits that the stated total promises beyond those read."""
        return max((self.total or 0) - self.hits, 0)

    @property
    def next_step(self) -> Step:
        return Step(self.query, self.pages + 1, self.region)


class Ledger:
    """The listings by query, and the limits that they have run into."""

    def __init__(self, max_pages: int | None) -> None:
        self.listings: dict[Query, Listing] = {}
        self.latest: Listing | None = None
        self.page_size = 0
        self.largest_total = 0  # of the exact ones
        self._max_pages = max_pages
        self._capacity = 0.0  # the most hits that one request has brought
        self._deepest = 0  # the most hits read of one query
        self._cuts: Counter[int] = Counter()  # listings cut off at each number of hits
        self._full_ends: Counter[int] = Counter()  # and those that ended there without a sign
        #: The hits at which a listing could not go on after another query; None once one could.
        self._lost_at: set[int] | None = set()
        self.refuses_wide_queries = False
        self._totals: Counter[str] = Counter()

    def record(self, outcome: Outcome, region: Region) -> Listing:
        query, page = outcome.step.query, outcome.step.page
        if (listing := self.listings.get(query)) is None:
            listing = self.listings[query] = Listing(query, region, len(self.listings))
        is_resumed, self.latest = page > 1 and listing is not self.latest, listing
        if page <= listing.pages:  # read again, as a new session may need
            return listing
        if page == 1:
            listing.answer = outcome.answer
            listing.top = hash(tuple(hit.id for hit in outcome.hits))
            self.refuses_wide_queries |= outcome.answer is Answer.TOO_MANY
        if outcome.answer is not Answer.RESULTS:
            listing.paging, listing.is_broken_off = Paging.END, page > 1
            if page > 1 and outcome.answer is not Answer.FAILED:
                self._note_cut(listing.hits, is_resumed)
            return listing
        if is_resumed:
            self._lost_at = None
        listing.pages, listing.paging, listing.is_broken_off = page, outcome.paging, False
        if listing.paging is Paging.OPEN and self._forgets_queries:
            listing.paging = Paging.NOW_OR_NEVER
        listing.hits += len(outcome.hits)
        listing.last_new = outcome.new
        listing.new += listing.last_new
        listing.stale_pages = 0 if listing.last_new else listing.stale_pages + 1
        if outcome.total is not None:
            listing.total, listing.is_exact = outcome.total, outcome.total_is_exact
        self._learn_limits(listing, len(outcome.hits))
        return listing

    def _note_cut(self, hits: int, is_resumed: bool) -> None:
        if is_resumed and self._lost_at is not None and not self._cuts[hits]:
            self._lost_at.add(hits)
        else:
            self._cuts[hits] += 1

    @property
    def _forgets_queries(self) -> bool:
        """Whether only the latest query has further pages, though their links don't show it.

        It was the cap after all if a listing that nothing interrupted is cut at the same place.
        """
        return any(not self._cuts[hits] for hits in self._lost_at or ())

    def fill(self, outcome: Outcome) -> float:
        """The hits for each request that an outcome cost, as a share of the most so far."""
        hits = len(outcome.hits) / max(outcome.requests, 1)
        self._capacity = max(self._capacity, hits)
        return hits and hits / self._capacity

    def _learn_limits(self, listing: Listing, hits: int) -> None:
        self.page_size = max(self.page_size, hits)
        self._deepest = max(self._deepest, listing.hits)
        if listing.total is not None and listing.is_exact:
            self.largest_total = max(self.largest_total, listing.total)
        elif listing.total is not None:
            self._totals["estimated"] += 1
        if listing.paging is not Paging.END:
            return
        if listing.unread:
            self._cuts[listing.hits] += 1
        elif listing.hits % _ROUND == 0 or hits == self.page_size:
            self._full_ends[listing.hits] += 1
        if listing.total is not None and listing.is_exact and listing.hits != self.site_cap:
            self._totals["right" if listing.total == listing.hits else "wrong"] += 1

    @property
    def site_cap(self) -> int | None:
        """The most hits that the site serves for a query, once listings have stopped there."""
        depth = self._deepest
        if self.refuses_wide_queries:
            return max(depth, self.largest_total) or None
        needed = _CAP_EVIDENCE if depth % _ROUND else _ROUND_CAP_EVIDENCE
        return depth if depth and 2 * self._cuts[depth] + self._full_ends[depth] >= needed else None

    @property
    def cap(self) -> int | None:
        """The most hits that can be read of one query, by the site's limit or by the user's."""
        caps = (self.site_cap, (self._max_pages or 0) * self.page_size)
        return min(filter(None, caps), default=None)

    @property
    def totals(self) -> str | None:
        """Whether stated totals are exact, estimated, unreliable or absent."""
        if self._totals["wrong"] > self._totals["right"] // _RIGHT_FOR_EACH_WRONG:
            return "unreliable"
        if self._totals["estimated"]:
            return "estimated"
        if self._totals["right"]:
            return "exact"
        return "absent" if self._deepest and not self.largest_total else None

    def is_open(self, listing: Listing) -> bool:
        """Whether a further page can be had now."""
        if listing.paging is Paging.END or listing.pages == self._max_pages:
            return False
        is_fleeting = listing.paging is Paging.NOW_OR_NEVER or self._forgets_queries
        if is_fleeting and listing is not self.latest:
            return False
        # One cut may have been a lost session, so the cap is put to the test once more.
        return listing.hits != self._deepest or self._cuts[listing.hits] < 2

    def is_whole(self, listing: Listing) -> bool:
        """Whether every match of the query has been seen."""
        if listing.answer is not Answer.RESULTS:
            return listing.answer is Answer.EMPTY
        return is_read_whole(
            listing.hits,
            has_ended=listing.paging is Paging.END,
            was_cut=listing.is_broken_off,
            exact_total=listing.total if listing.is_exact else None,
            cap=self._deepest if self._ends_like_a_cap(listing) else None,
            counts_past_cap=self.largest_total > listing.hits,
        )

    def _ends_like_a_cap(self, listing: Listing) -> bool:
        if self.refuses_wide_queries:  # so it does not cut lists short
            return False
        ends_on_full_page = not listing.is_exact and listing.hits == listing.pages * self.page_size
        return listing.hits % _ROUND == 0 or listing.hits == self.site_cap or ends_on_full_page

    def overflows(self, listing: Listing) -> bool:
        """Whether the query is known to match more than can be read."""
        if listing.answer is Answer.TOO_MANY:
            return True
        if (cap := self.cap) is None or self.is_whole(listing):
            return False
        if self.refuses_wide_queries and not self._max_pages:  # so what it answers, it gives whole
            return False
        return listing.hits >= cap or (listing.total or 0) > cap
