"""Accept or reject a delivery by the error rate in its reviewed sample."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from corpus_audit.checks.review import GROUP
from corpus_audit.checks.review.sheets import VERDICTS, Opinion, read_opinions, rows_with_keys
from corpus_audit.checks.review.tally import VerdictCounts, agreement, settled
from corpus_audit.engine.conditions import has_key
from corpus_audit.engine.context import CheckContext, Query
from corpus_audit.engine.specs import Measured, check, measure
from corpus_audit.errors import counted
from corpus_audit.store.records import Status
from corpus_audit.store.results import Absent, Figure


class ReviewedRow(NamedTuple):
    seq: int
    split: str
    dialect: str | None
    verdict: str
    opinions: list[Opinion]


class Sample(NamedTuple):
    rows: list[ReviewedRow]
    lapsed: list[str]
    """The verdicts on rows that have since changed or gone."""

    @property
    def tally(self) -> VerdictCounts:
        return VerdictCounts.of(row.verdict for row in self.rows)


@check(
    group=GROUP,
    title="A reviewed sample",
    problem="that a reviewer marked wrong",
    remedy="These rows were drawn at random, so the other rows hold errors at about the same rate. Correct these, and "
    "have the whole delivery revised for the same kinds of error.",
    advice="Draw a new sample from the next delivery. `corpus-audit sample --more` adds rows to an undecided one.",
    counts="sampled row",
    scope="all",
    applies=has_key("review"),
    uses=("review",),
)
def review(context: CheckContext) -> Query:
    """The 95% interval of the error rate in the reviewed sample lies at or under `review.max_error`. The check fails
    if the interval lies above it, and otherwise warns.
    """
    assert context.contract.review
    sample = _sample(context)
    findings = [_finding(row) for row in sample.rows if row.verdict == "wrong"]
    return context.findings_from_rows(findings)._replace(decided=_decision(sample, context.contract.review.max_error))


@measure(group=GROUP, parent_check="review", costly=True, scope="all", applies=has_key("review"), uses=("review",))
def review_figures(context: CheckContext) -> Iterator[Measured]:
    sample = _sample(context)
    for verdict in VERDICTS:
        yield Figure(name="review.rows", slice=verdict, value=sum(row.verdict == verdict for row in sample.rows))
    yield Figure(name="review.rows", slice="changed", value=len(sample.lapsed))
    yield _error_rate(sample.tally, None)
    by_dialect = defaultdict(list)
    for row in sample.rows:
        by_dialect[row.dialect].append(row.verdict)
    # A tag that only private rows have is private too.
    dialects = {row.dialect for row in sample.rows if row.dialect and not context.contract.is_private(row.split)}
    for dialect in sorted(dialects):
        yield _error_rate(VerdictCounts.of(by_dialect[dialect]), dialect)
    if agreed := agreement([opinion.verdict for opinion in row.opinions] for row in sample.rows):
        yield Figure(name="review.agreement", value=agreed.percent)
        if agreed.kappa is None:
            yield Absent(name="review.kappa", reason="the reviewers gave every row the same verdict")
        else:
            yield Figure(name="review.kappa", value=agreed.kappa)


def _sample(context: CheckContext) -> Sample:
    def read() -> Sample:
        sheets = read_opinions(context)
        current, sample = rows_with_keys(context, sheets), Sample([], [])
        for key, opinions in sheets.items():
            verdict = settled([opinion.verdict for opinion in opinions])
            if key in current:
                sample.rows.append(ReviewedRow(*current[key], verdict, opinions))
            else:
                sample.lapsed.append(verdict)
        return sample

    return context.memoize("reviewed sample", read)


def _decision(sample: Sample, max_error: float) -> tuple[Status, str]:
    """The check's status, and a message that gives the reason for it."""
    tally, limit = sample.tally, f"the limit of {max_error:g}%"
    lapsed = f"; not counted: {counted(len(sample.lapsed), 'verdict')} on rows since changed" if sample.lapsed else ""
    if not tally.rows:
        return "warn", f"no row of this delivery has been judged ok or wrong{lapsed}"
    low, high = tally.interval()
    found = (
        f"{tally.wrong:,} wrong of {counted(tally.rows, 'reviewed row')}, "
        f"an error rate of {tally.rate:.1f}% (95% interval {low:.1f} to {high:.1f})"
    )
    if low > max_error:
        return "fail", f"{found}, above {limit}{lapsed}"
    if high > max_error:
        more = tally.rows_to_decide(max_error)
        outlook = f"about {counted(more, 'more row')} would decide" if more else "it is too near for a sample to decide"
        return "warn", f"{found}, undecided against {limit}: {outlook}{lapsed}"
    # Correcting just the sampled rows that were wrong leaves a sample of good rows, and the rest as they were.
    as_drawn = VerdictCounts.of([*sample.lapsed, *(row.verdict for row in sample.rows)])
    if "wrong" in sample.lapsed and as_drawn.interval()[1] > max_error:
        return "warn", f"{found}, within {limit} only because rows marked wrong have changed: a new sample would decide"
    return "pass", f"{found}, within {limit}{lapsed}"


def _finding(row: ReviewedRow) -> dict[str, object]:
    against = [opinion for opinion in row.opinions if opinion.verdict == "wrong"]
    reviewers = f"{len(against)} of {len(row.opinions)} reviewers" if len(row.opinions) > 1 else "the reviewer"
    return {
        "seq": row.seq,
        "reason": f"{reviewers} marked it wrong",
        "value": "; ".join(opinion.note for opinion in against if opinion.note) or None,
        "suggestion": next((opinion.correction for opinion in against if opinion.correction), None),
    }


def _error_rate(tally: VerdictCounts, dialect: str | None) -> Figure | Absent:
    if not tally.rows:
        return Absent(name="review.error_rate", slice=dialect, reason="no row has been judged ok or wrong")
    low, high = tally.interval()
    return Figure(name="review.error_rate", slice=dialect, value=tally.rate, low=low, high=high)
