"""Judge from its profile whether a tag's texts are in the dialect that it names."""

from enum import IntEnum
from math import sqrt
from typing import NamedTuple

from corpus_audit.tasks.dialects.profiles import Profile, pooled
from corpus_audit.tasks.languages.expected import TextColumn
from corpus_audit.text.dialects.marks import area_bits
from corpus_audit.text.dialects.tags import Variety, areas

MIN_ROWS = 20
# In marks for a hundred words. Standard Arabic has under 1, from names and quotations, and written dialects 5 to 30.
_STANDARD_STRENGTH, _WEAK_STRENGTH, _PLAIN_DIALECT_STRENGTH = 2.5, 4.5, 8
_MOSTLY_STANDARD_ROWS, _MANY_STANDARD_ROWS = 0.55, 0.25
_MIN_FOREIGN_MARKS, _MIN_FOREIGN_WORDS, _MIN_FOREIGN_SHARE = 8, 3, 0.15
_FOREIGN_ODDS, _MIXED_ODDS = 3, 1


class Level(IntEnum):
    SOUND, WEAK, WRONG = range(3)


class Verdict(NamedTuple):
    level: Level = Level.SOUND
    reason: str = ""
    """It completes "The texts ...", and quotes none of them."""
    foreign_area: str | None = None
    """The area whose dialect they read as, if it is another's."""


def described_column(variety: Variety | None, columns: dict[TextColumn, dict[str, Profile]]) -> TextColumn | None:
    """The Arabic column that a tag describes: of those that it may describe, the one that bears it out best."""
    arabic = {column: profile for column, each in columns.items() if (profile := pooled(each)).is_arabic}
    if any(column.role == "reference" for column in arabic):
        arabic = {column: profile for column, profile in arabic.items() if column.role != "output"}
    if variety and variety.side:
        at_its_end = [column for column in arabic if (column.role == "text") == (variety.side == "source")]
        if at_its_end or variety.has_two_varieties:
            arabic = {column: arabic[column] for column in at_its_end}

    def rank(column: TextColumn) -> tuple[bool, Level, float]:
        profile = arabic[column]
        if not variety:
            return False, Level.SOUND, -profile.strength
        strength = profile.strength if variety.is_standard else -profile.strength
        return profile.rows < MIN_ROWS, judge(variety, profile).level, strength

    return min(arabic, key=rank, default=None)


def judge(variety: Variety, profile: Profile) -> Verdict:
    """What is wrong with a tag's texts, if anything. A sample must be off by more than chance."""
    if profile.rows < MIN_ROWS:
        return Verdict()
    marks = profile.marks.total()
    least, most = (100 * bound / max(profile.words, 1) for bound in _bounds(marks))
    measured = (
        f"{profile.marked_rows / profile.rows:.0%} have a mark of a dialect ({profile.strength:.1f} in 100 words)"
    )
    if variety.is_standard:
        if least > _PLAIN_DIALECT_STRENGTH and marks > 2 * profile.standard_words:
            return Verdict(Level.WRONG, f"read as dialect, and not as Standard Arabic: {measured}")
        if least > _WEAK_STRENGTH:
            return Verdict(Level.WEAK, f"are partly in dialect, and not in Standard Arabic: {measured}")
        return Verdict()

    standard_share = _bounds(profile.standard_rows)[0] / profile.rows
    # Few marks alone may only mean that the list does not know this dialect, or that the texts are mere phrases.
    has_standard_words = _bounds(profile.standard_words)[0] > marks
    is_unmarked = most < _STANDARD_STRENGTH or (profile.strength < _STANDARD_STRENGTH and most < _WEAK_STRENGTH + 1)
    if (is_unmarked and has_standard_words) or standard_share > _MOSTLY_STANDARD_ROWS:
        return Verdict(Level.WRONG, f"read as Standard Arabic: {measured}")
    if (foreign := _foreign(variety, profile)).level:
        return foreign
    if most < _WEAK_STRENGTH:
        return Verdict(Level.WEAK, f"are only weakly dialectal: {measured}")
    if standard_share > _MANY_STANDARD_ROWS:
        share = profile.standard_rows / profile.rows
        return Verdict(Level.WEAK, f"are partly in Standard Arabic: {share:.0%} read as that, and {measured}")
    return Verdict()


def reads_as_standard(profile: Profile) -> bool:
    return profile.is_arabic and profile.strength < _STANDARD_STRENGTH


def _foreign(variety: Variety, profile: Profile) -> Verdict:
    """The marks that only another area has, against those that only the tag's own has."""
    own, verdicts = area_bits(variety.areas), []
    for name, area in areas().items():
        other = area_bits([name])
        theirs = [count for (_, bits), count in profile.marks.items() if bits & other and not bits & own]
        ours = sum(count for (_, bits), count in profile.marks.items() if bits & own and not bits & other)
        enough = max(_MIN_FOREIGN_MARKS, _MIN_FOREIGN_SHARE * profile.marks.total())
        if len(theirs) < _MIN_FOREIGN_WORDS or sum(theirs) < enough:
            continue
        odds = _bounds(sum(theirs))[0] / (ours + 1)
        counts = f"{sum(theirs):,} marks are {area.title} and not the tag's, against {ours:,} the other way round"
        is_close = any(name in areas()[each].close for each in variety.areas)
        if odds >= _FOREIGN_ODDS:
            verdict = Verdict(Level.WEAK if is_close else Level.WRONG, f"read as {area.title}: {counts}", name)
        elif odds >= _MIXED_ODDS and not is_close:
            verdict = Verdict(Level.WEAK, f"are partly {area.title}: {counts}", name)
        else:
            continue
        verdicts.append((verdict.level, sum(theirs) - ours, verdict))
    return max(verdicts)[-1] if verdicts else Verdict()


def _bounds(count: int) -> tuple[float, float]:
    """About a 90% interval for the mean of a Poisson count, whose square root varies by a half."""
    return max(sqrt(count) - 0.82, 0) ** 2, (sqrt(count + 1) + 0.82) ** 2
