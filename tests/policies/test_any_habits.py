"""The adaptive policy and its audit, on small sites whose habits are drawn at random."""

import random
from collections import Counter

import pytest

from benchmarks.audited import AuditedCrawl
from tests.policies.made_up import site

HABITS = {
    "order": ["relevance", "newest"],
    "page_size": [5, 10, 20],
    "cap": [20, 40, 50, 100, None],
    "at_cap": ["promises_more", "ends", "refuses"],
    "totals": ["exact", "estimated", "none"],
    "snippet": [3, 8, 35],
    "several_words": ["and", "and", "or", "phrase"],
    "exclusion": ["-", "-", "NOT", None],
    "word_limit": [None, 3, 5, 8, 12, 16],
    "past_limit": ["empty", "ignored"],
    "matching": ["word", "stem", "substring"],
    "stop_words": [0, 0, 5],
    "shortest_query": [1, 3],
}
SWITCHES = """has_bylines only_exclusions says_and union prefixes insistence lists_everything
session_paging menu years sorts""".split()  # noqa: SIM905


def crawl(engine, seed=0):
    return AuditedCrawl(engine, "adaptive", 60 + 4 * engine.floor, seed)


@pytest.mark.parametrize("seed", range(40))
def test_it_ends_without_going_in_circles_or_claiming_too_much(seed):
    chance = random.Random(seed)
    habits = {name: chance.choice(values) for name, values in HABITS.items()}
    habits |= {name: chance.random() < 0.3 for name in SWITCHES}
    engine = site(chance.choice([15, 60, 200]), **habits)
    done = crawl(engine, seed)
    asked = Counter((each.step.query, each.step.page) for each in done.run.outcomes)
    assert max(asked.values()) <= 2  # a session's page may need reading again
    assert not done.estimate().is_whole or len(done.run.seen) == len(engine.records)


def test_a_split_that_was_undone_is_not_made_and_undone_for_ever():
    habits = {"totals": "estimated", "exclusion": "-", "only_exclusions": False, "says_and": True}
    habits |= {"prefixes": True, "word_limit": 12, "matching": "substring", "shortest_query": 3}
    engine = site(200, **habits, lists_everything=True, menu=True)
    assert len(crawl(engine, 49).run.seen) > 190


def test_records_that_exclusions_keep_from_coming_twice_do_not_prolong_the_crawl():
    habits = {"order": "newest", "cap": None, "exclusion": "NOT", "only_exclusions": False}
    habits |= {"word_limit": 16, "matching": "substring", "session_paging": True}
    curve = crawl(site(600, **habits, has_bylines=True), 414).run.curve
    assert len(curve) - curve.index(600) < 80
