"""What is known of some terms, as the named columns from which their forecasts are made."""

import math
from dataclasses import dataclass

import numpy as np

from deepcrawl.policies.adaptive.moves.regression import Columns
from deepcrawl.policies.adaptive.sample import ON_EVERY_RECORD, Sample, Terms
from deepcrawl.words.cooccurrence import Floats

# These only centre a column on its usual value.
_USUAL_FREQUENCY, _USUAL_LOG_LENGTH, _USUAL_LOG_SHARE, _USUAL_LETTERS = 3e-5, 3, -3, 6
_WORDS_UNSHOWN = 2_000  # so that a small sample makes no word a common one
_UNLISTED = 0.01  # of the usual frequency


@dataclass(frozen=True)
class Features:
    of_term: Columns  # for every forecast
    of_looks: Columns  # for whether it is searched, or only shown
    of_holders: Columns  # for how many hits it has, and how many are new
    log_share: Floats  # of the records
    log_share_lately: Floats
    log_length: Floats  # of its records, over that of all


def features_of(of: Terms, sample: Sample, page: int) -> Features:
    seen, others = of.records + 0.5, np.maximum(of.records - of.own, 0) + 0.3
    share = np.log(others / (sample.records + 1))
    recent = np.log((of.recent + 0.3) / (sample.recent + 1))
    length = (of.lengths - of.records * sample.mean_log_length) / seen
    is_asked, is_unseen = np.minimum(of.times_asked, 1), of.records == 0
    is_word, usage = (1 - of.is_piece) * (1 - of.is_number), of.frequency
    if sample.language is None:  # the records are then all that we know of it
        usage = np.maximum(others - 1.3, 0) / (sample.words_shown + _WORDS_UNSHOWN)
    frequency = np.log(usage / _USUAL_FREQUENCY + _UNLISTED) * is_word
    surplus = np.log(others / (usage * sample.words_shown + 0.3)) * is_word
    brevity = _USUAL_LOG_LENGTH - sample.mean_log_length
    usual_sightings = (sample.sightings + 1) / (sample.records + 1)
    of_term: Columns = {
        "constant": 1.0,
        "1 / its records": 1 / (others + 1),
        "is a number": of.is_number,
        "is a piece of a word": of.is_piece,
        "was asked": is_asked,
        "another form was asked": of.stem_asked * (1 - is_asked),
        "log frequency in its language": frequency,
        "is a rare word": is_word * (usage == 0),
        "was never seen": is_unseen,
        "log holders over those that its frequency implies": surplus,
    }
    of_looks: Columns = {
        "log share of the records": share - _USUAL_LOG_SHARE,
        "is on every record": of.records > ON_EVERY_RECORD * sample.records,
        "share beside a number": of.beside_number / seen,
        "has one letter": of.letters < 2,
        "has under three": of.letters < 3,
        "has under five": of.letters < 5,
    }
    of_holders: Columns = {
        "log share lately, over that in all": recent - share,
        "log share of the latest queries": np.log(of.recent_sources + 0.2)
        - math.log(sample.recent_sources + 0.5),
        "log queries that brought it": np.log(of.sources + 0.5),
        "log queries a record": np.log((of.sources + 0.5) / seen),
        "log share seen once": np.log((np.maximum(of.once, 0) + 0.5) / seen / sample.share_once),
        "log sightings a record": np.log((of.sightings / usual_sightings + 0.5) / seen),
        "log share not covered": np.log((np.maximum(of.uncovered, 0) + 0.5) / seen),
        "log record length": length,
        "log frequency, if never seen": frequency * is_unseen,
        "log frequency, by how little is shown": frequency * brevity,
        "was never seen, by how little is shown": is_unseen * brevity,
        "log word length": np.log(of.letters / _USUAL_LETTERS),
        "log pages left when last asked": is_asked * np.log((of.left + 1) / page),
    }
    return Features(of_term, of_looks, of_holders, share, recent, length)
