"""What an audit found beside its verdict, a sentence each."""

from collections import Counter
from collections.abc import Callable

from corpus_audit.engine.audit import Audit
from corpus_audit.report.scoreboards import scoreboards
from corpus_audit.text.escaping import one_line


def headlines(audit: Audit, escaped: Callable[[str], str] = one_line) -> dict[str, str]:
    """By the section of the report that says more. A split's name is the only text of the user's in them."""
    sentences = {"claims": _claims(audit), "ratings": _agreement(audit, escaped), "floors": _floors(audit, escaped)}
    return {section: sentence for section, sentence in sentences.items() if sentence}


def _claims(audit: Audit) -> str | None:
    counts = Counter(claim.outcome for claim in audit.claims)
    words = f"{counts['holds']:,} hold, {counts['rounding']:,} off in the last decimal, {counts['differs']:,} differ"
    return f"Published claims: {words}." if counts else None


def _agreement(audit: Audit, escaped: Callable[[str], str]) -> str | None:
    figures = [f for f in audit.figures if f.name in ("agreement.char_f1", "agreement.alpha") and f.slice is None]
    words = [f"{figure.metric} {figure.value:.2f}" for figure in figures if figure.split == figures[-1].split]
    return f"The raters of {escaped(str(figures[-1].split))} agree at {' and '.join(words)}." if words else None


def _floors(audit: Audit, escaped: Callable[[str], str]) -> str | None:
    """The best floors of the last split that has any."""
    for board in reversed(scoreboards(audit)):
        floors = [f"{metric} {board.best[metric].value:.2f} ({board.best[metric].system})" for metric in board.headline]
        if floors:
            return f"On {escaped(board.split)}, a guess with no model scores {', '.join(floors)}."
    return None
