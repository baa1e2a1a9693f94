"""A profile of the data: its first rows, the lengths of its texts, what each split holds, and how the splits differ."""

from collections import Counter
from typing import NamedTuple

from corpus_audit.engine.audit import Audit
from corpus_audit.engine.context import CheckContext
from corpus_audit.report.charts import MAX_SPLITS, Counts, Grid, grid_of

_FIGURES = {"Labels": "label_rows", "Dialects": "dialect_rows", "Languages": "language_rows", "Scripts": "script_rows"}
_LENGTHS = "Lengths of the texts, in characters"
_LENGTH_LIMITS = (10, 25, 50, 100, 200, 500, 1000, 5000)
_FIRST_ROWS = 3
_LONGEST_TEXT = 300


class Lengths(NamedTuple):
    """The lengths of one split's texts, in characters."""

    split: str
    shortest: int
    median: int
    mean: float
    longest: int


class Difference(NamedTuple):
    """How one split's distribution differs from the first split's."""

    subject: str
    split: str
    distance: float
    """The percent of the split that would have to change for its shares to be the first split's."""
    value: str
    """The value whose share differs most."""
    share: float
    first_share: float


class FirstRow(NamedTuple):
    split: str
    text: str
    label: str | None
    dialect: str | None


class Profile(NamedTuple):
    lengths: list[Lengths]
    charts: dict[str, Grid]
    differences: list[Difference]
    first_rows: list[FirstRow]


def profile_of(audit: Audit, context: CheckContext) -> Profile:
    """A partial audit is meant to be quick, so its rows are not read again for their lengths."""
    splits = [split for split in context.splits.values() if split.record.rows][:MAX_SPLITS]
    lengths, first_rows = {}, []
    for split in splits:
        sql = f"select left(coalesce(text, ''), {_LONGEST_TEXT + 1}), label, dialect from {split.view}"
        first_rows += [FirstRow(split.name, *row) for row in context.fetch(f"{sql} limit {_FIRST_ROWS}")]
        if not audit.partial:
            sql = f"select coalesce(length(text), 0), count(*) from {split.view} group by 1 order by 1"
            lengths[split.name] = dict(context.fetch(sql))
    sizes = {split.name: split.rows for split in audit.splits}
    counts = {subject: audit.slices(figure) for subject, figure in _FIGURES.items()}
    charts = {subject: grid_of(by_split, sizes) for subject, by_split in counts.items()}
    if context.contract.columns.choices and (keys := counts["Labels"]):
        positions = sorted({position for by_position in keys.values() for position in by_position})
        charts = {"The position of the right choice": grid_of(keys, sizes, order=positions), **charts, "Labels": None}
    entities = audit.slices("entities")
    charts["Entities, by type"] = grid_of(entities, {split: sum(each.values()) for split, each in entities.items()})
    counts[_LENGTHS] = {split: _binned(rows) for split, rows in lengths.items()}
    used_bins = [name for name in _binned({}) if any(bins[name] for bins in counts[_LENGTHS].values())]
    charts = {_LENGTHS: grid_of(counts[_LENGTHS], sizes, order=used_bins), **charts}
    first = splits[0].name if splits else ""
    differences = [each for subject, by_split in counts.items() for each in _differences(subject, by_split, first)]
    return Profile(
        lengths=[_summary(split, rows) for split, rows in lengths.items()],
        charts={subject: grid for subject, grid in charts.items() if grid},
        differences=sorted(differences, key=lambda difference: -difference.distance),
        first_rows=first_rows,
    )


def _summary(split: str, rows_by_length: dict[int, int]) -> Lengths:
    """`rows_by_length` is in order of length. Of two middle lengths, the median is the shorter."""
    total, seen, median = sum(rows_by_length.values()), 0, 0
    for median, rows in rows_by_length.items():  # noqa: B007
        seen += rows
        if 2 * seen >= total:
            break
    mean = sum(length * rows for length, rows in rows_by_length.items()) / total
    return Lengths(split, min(rows_by_length), median, mean, max(rows_by_length))


def _binned(rows_by_length: dict[int, int]) -> dict[str, float]:
    bins: dict[str, float] = {}
    for low, high in zip((0, *_LENGTH_LIMITS), _LENGTH_LIMITS, strict=False):
        bins[f"{low:,} to {high - 1:,}"] = sum(rows for length, rows in rows_by_length.items() if low <= length < high)
    bins[f"{_LENGTH_LIMITS[-1]:,} or more"] = sum(rows_by_length.values()) - sum(bins.values())
    return bins


def _differences(subject: str, counts: Counts, first: str) -> list[Difference]:
    """The total variation distance of each later split from the first."""
    shares = {
        split: Counter({value: 100 * rows / total for value, rows in by_value.items()})
        for split, by_value in list(counts.items())[:MAX_SPLITS]
        if (total := sum(by_value.values()))
    }
    if not (first_shares := shares.pop(first, None)):
        return []
    differences = []
    for split, own in shares.items():
        gaps = {value: abs(own[value] - first_shares[value]) for value in {**first_shares, **own}}
        value = max(gaps, key=gaps.__getitem__)
        name = subject.partition(" ")[0]
        differences.append(Difference(name, split, sum(gaps.values()) / 2, value, own[value], first_shares[value]))
    return differences
