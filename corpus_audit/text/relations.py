"""Whether references are translations of their texts, rewrites of them, or neither, as answers and summaries are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from corpus_audit.text.code_points import Array
from corpus_audit.text.language_codes import ARABIC
from corpus_audit.text.pairs import Pairs
from corpus_audit.text.slips import PairModel

_NEAR_RATIO, _PLAUSIBLE_RATIOS = 0.2, np.arange(-0.7, 0.71, 0.02)
# How far past chance lengths must agree, from 0 to 1. Sound translations have about 0.7, and worked answers under 0.2.
# One language needs the most, since a description of a record or a paraphrase follows its text's length too.
_BETWEEN_LANGUAGES, _BETWEEN_DIALECTS, _IN_ONE_LANGUAGE = 0.2, 0.35, 0.75
_WHEN_MOSTLY_SPOILT, _MIN_LIFT = 0.08, 2.2
_MIN_NUMBERED_PAIRS = 10


class Relation(NamedTuple):
    """How parallel references stand to their texts."""

    ratio: float
    """The usual log of the reference's length over the text's."""
    is_one_language: bool
    """Both sides are in one language, or in its dialects."""
    is_translation: bool
    """A reference says what its text says. A rewrite, such as a swap of sentiment, is parallel and need not."""
    is_rewrite: bool
    """Both sides are in one language other than Arabic, as in a simplification, which may leave much out."""


def relation_of(pairs: Pairs, model: PairModel, languages: Sequence[str | None]) -> Relation | None:
    """The relation in a sample of filled pairs whose sides have these languages. None if they are not parallel."""
    ratio, near, by_chance = _length_agreement(pairs)
    # In a small sample, chance alone gives some excess. Texts of one length can show none, and only agree.
    excess = (near - by_chance) / max(1 - by_chance, 0.01) - 1 / np.sqrt(len(pairs.sources))
    agrees = near >= 0.65 and model.length_spread < 0.3
    is_one_language = _is_one_language(pairs, model, languages)
    if not is_one_language:
        stands_out = excess >= _WHEN_MOSTLY_SPOILT and near >= _MIN_LIFT * by_chance
        is_parallel = is_translation = excess >= _BETWEEN_LANGUAGES or stands_out or agrees
    elif languages[0] == ARABIC:
        is_parallel = is_translation = excess >= _BETWEEN_DIALECTS or (agrees and model.overlap_gain >= 0.1)
    else:
        is_parallel = excess >= _BETWEEN_DIALECTS and model.overlap_gain >= 0.2
        is_translation = excess >= _IN_ONE_LANGUAGE
    if not is_parallel:
        return None
    is_rewrite = is_one_language and languages[0] != ARABIC
    return Relation(ratio, is_one_language, bool(is_translation) and _keeps_numbers(pairs), is_rewrite)


def _is_one_language(pairs: Pairs, model: PairModel, languages: Sequence[str | None]) -> bool:
    if (pairs.sources["script"] == pairs.targets["script"]).mean() < 0.8:
        return False
    if all(languages):
        return languages[0] == languages[1]
    # Code, markup or a language that the identifier lacks: only texts with few words in common are in two.
    return model.overlap_gain >= 0.15 or model.chance_overlap >= 0.3


def _keeps_numbers(pairs: Pairs) -> bool:
    """Whether the pairs with numbers on both sides often have the same ones, as a sum and its result do not."""
    numbered = pairs.take((pairs.sources["numbers"] != 0) & (pairs.targets["numbers"] != 0))
    are_same = numbered.sources["numbers"] == numbered.targets["numbers"]
    return len(are_same) < _MIN_NUMBERED_PAIRS or bool(are_same.mean() >= 0.15)


def _length_agreement(pairs: Pairs) -> tuple[float, float, float]:
    """The usual log ratio of lengths, the share of pairs near it, and the share of unrelated pairs that are.

    It is the ratio at which pairs stand out most from unrelated rows, so that many spoilt rows do not move it.
    """
    unrelated = pairs.targets["length"][:: len(pairs.targets) // 100 + 1, None] - pairs.sources["length"]

    def shares_near(ratios: Array) -> Array:
        ratios = np.sort(ratios.ravel())
        ends = [np.searchsorted(ratios, _PLAUSIBLE_RATIOS + step) for step in (-_NEAR_RATIO, _NEAR_RATIO)]
        shares: Array = (ends[1] - ends[0]) / len(ratios)
        return shares

    near, by_chance = shares_near(pairs.log_ratios()), shares_near(unrelated)
    best = int((near - by_chance / 2).argmax())
    return float(_PLAUSIBLE_RATIOS[best]), float(near[best]), float(by_chance[best])
