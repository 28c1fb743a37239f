"""The adaptive policy and its audit, on small sites whose habits are drawn at random."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from benchmarks.audited import AuditedCrawl
from benchmarks.engine import Engine, Habits
from deepcrawl.model.steps import Answer, Paging
from tests.policies.made_up import records, site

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


class PlainLinks(Engine):
    """Its links to further pages look as if they would last."""

    def answer(self, step, seen):
        outcome = super().answer(step, seen)
        return outcome if outcome.paging is Paging.END else replace(outcome, paging=Paging.OPEN)


@pytest.mark.parametrize("totals", ["exact", "none"])
def test_a_session_that_forgets_earlier_queries_is_not_taken_for_a_cap(totals):
    habits = Habits(session_paging=True, order="newest", cap=None, totals=totals)
    run = AuditedCrawl(PlainLinks(records(1200), habits), "adaptive", 240).run
    assert sum(outcome.answer is Answer.CAPPED for outcome in run.outcomes) == 1
    assert len(run.seen) > 950


def test_a_cap_of_one_page_is_still_found():
    done = AuditedCrawl(site(1200, cap=10), "adaptive", 100)
    assert done.policy.findings()["cap"] == 10
    assert sum(o.answer is Answer.CAPPED and not o.step.is_audit for o in done.run.outcomes) <= 3
