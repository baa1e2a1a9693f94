"""What an audit found beside its verdict, a sentence each."""

from collections import Counter

from corpus_audit.contract.task_kinds import CORRELATIONS
from corpus_audit.engine.audit import Audit
from corpus_audit.errors import counted
from corpus_audit.report.ratings import has_error_ratings
from corpus_audit.report.scoreboards import scoreboards
from corpus_audit.report.wording import Escape, percent
from corpus_audit.store.results import Figure
from corpus_audit.text.escaping import one_line

_AGREEMENT = {
    "agreement.char_f1": "a character F1 of {:.1f} out of 100",
    "agreement.alpha": "an alpha of {:.2f} (chance is 0, and full agreement 1)",
}


def headlines(audit: Audit, escaped: Escape = one_line) -> dict[str, str]:
    """The sentences, by the section of the report that says more. The only users' text in them is names."""
    sentences = {
        "leakage": _near_leakage(audit, escaped),
        "review": _review(audit),
        "claims": _claims(audit),
        "ratings" if has_error_ratings(audit) else "raters": _agreement(audit, escaped),
        "floors": _floors(audit, escaped),
    }
    return {section: sentence for section, sentence in sentences.items() if sentence}


def _near_leakage(audit: Audit, escaped: Escape) -> str | None:
    """The leakage of each split in which near copies add to what the check `leakage` has flagged."""
    flagged = {check.split: (check.count or 0) + check.waived for check in audit.checks if check.name == "leakage"}
    sizes = {split.name: split.rows for split in audit.splits}
    # Where rows are also compared by their choices or by `per`, a text alone does not leak.
    name = "leakage.near_input" if audit.slices("leakage.near_input") else "leakage.near"
    splits = [
        f"{counted(int(figure.value), 'row')} of {escaped(figure.split)} "
        f"({percent(100 * figure.value / sizes[figure.split])})"
        for figure in audit.figures
        if figure.name == name and figure.split and figure.slice is None
        if figure.value > flagged.get(figure.split, 0)
    ]
    return f"Leakage, counting near copies of an earlier split's texts: {', '.join(splits[:8])}." if splits else None


def _review(audit: Audit) -> str | None:
    """A review that fails or warns is listed with the other checks that do."""
    for check in audit.checks:
        if (check.name, check.status) == ("review", "pass"):
            return f"The reviewed sample passes: {check.message}."
    return None


def _claims(audit: Audit) -> str | None:
    counts = Counter(claim.outcome for claim in audit.claims)
    holding = f"{counts['holds']:,} {'holds' if counts['holds'] == 1 else 'hold'}"
    differing = f"{counts['differs']:,} {'differs' if counts['differs'] == 1 else 'differ'}"
    words = f"{holding}, {counts['rounding']:,} off in the last decimal, {differing}"
    return f"Published claims: {words}." if counts else None


def _agreement(audit: Audit, escaped: Escape) -> str | None:
    """The agreement of the last split that has any."""
    figures = [figure for figure in audit.figures if figure.name in _AGREEMENT and figure.slice is None]
    if not figures:
        return None
    split = figures[-1].split
    words = [_AGREEMENT[figure.name].format(figure.value) for figure in figures if figure.split == split]
    return f"The raters{f' of {escaped(split)}' if split else ''} agree at {' and '.join(words)}."


def _floors(audit: Audit, escaped: Escape) -> str | None:
    """The best floors of the last split that has any."""
    for board in reversed(scoreboards(audit)):
        best = [board.best[metric] for metric in board.headline if metric in board.best]
        if best:
            return f"On {escaped(board.split)}, a guess with no model scores {_floors_in_words(best, escaped)}."
    return None


def _floors_in_words(floors: list[Figure], escaped: Escape) -> str:
    """The floors that are on the same scale as the first."""
    is_correlation = floors[0].metric in CORRELATIONS
    decimals, top = (3, 1) if is_correlation else (2, 100)
    scores = [
        f"{floor.metric} {floor.value:.{decimals}f} ({escaped(floor.system)})"
        for floor in floors
        if (floor.metric in CORRELATIONS) == is_correlation
    ]
    return f"{', '.join(scores)}, out of {top}"
