"""What the terminal shows. Text from the data is never read as markup, and its control characters are escaped."""

import logging
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from corpus_audit.progress import progress
from corpus_audit.text.escaping import one_line, printable

if TYPE_CHECKING:
    from corpus_audit.contract.schema import Contract
    from corpus_audit.engine.audit import Audit
    from corpus_audit.engine.status import CheckOutcome

STYLES = {"pass": "green", "warn": "yellow", "fail": "red", "unreadable": "red", "error": "magenta", "skipped": "dim"}
_QUIET_S = 10
_MAX_DETAILED = 6


def console(stderr: bool = False) -> Console:
    shown = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    shown.soft_wrap = not shown.is_terminal
    return shown


def is_log(out: Console) -> bool:
    """Whether others may come to read this output: it is piped or redirected, or is the terminal of a CI job."""
    return not out.file.isatty() or bool(os.environ.get("CI"))


def fit_for(out: Console, audit: Audit) -> Audit:
    """The audit as this output may show it. A log gets no private text and no personal data."""
    from corpus_audit.report.sharing import without_secrets

    return without_secrets(audit) if is_log(out) else audit


def complain(message: str) -> None:
    console(stderr=True).print(Text.assemble(("error: ", "bold red"), printable(message)), soft_wrap=True)


class _Progress(logging.Handler):
    """A spinner on a terminal. In a log, a line now and then once the work has taken a while."""

    def __init__(self, activity: str) -> None:
        super().__init__()
        self.console, self.last = console(stderr=True), time.monotonic()
        self.status = self.console.status(activity)

    def emit(self, record: logging.LogRecord) -> None:
        message = Text(one_line(record.getMessage()))
        self.status.update(message)
        if not self.console.is_terminal and time.monotonic() - self.last > _QUIET_S:
            self.console.print(message)
            self.last = time.monotonic()


@contextmanager
def showing_progress(activity: str = "Starting") -> Iterator[None]:
    """Show `activity`, and then whatever the work says of itself."""
    handler = _Progress(activity)
    progress.addHandler(handler)
    progress.setLevel(logging.INFO)
    progress.propagate = False
    try:
        with handler.status:
            yield
    finally:
        progress.removeHandler(handler)


def show_inferred(out: Console, contract: Contract) -> None:
    from corpus_audit.contract.locations import short_name
    from corpus_audit.text.personal import masked_text

    source = one_line(short_name(contract.source) or contract.name)
    out.print(f"No contract was given, so one was inferred for {source}:", style="bold")
    for name, parts in contract.splits.items():
        files = ", ".join(pattern for part in parts for pattern in part.patterns)
        indented(out, f"{one_line(name)}: {one_line(files)}{' (blind)' if parts[0].blind else ''}", 2)
    roles = (f"{role} = {' + '.join(map(one_line, names))}" for role, names in contract.roles().items())
    indented(out, ", ".join(roles), 2)
    for note in contract.notes:
        indented(out, one_line(masked_text(note) if is_log(out) else note, 600), 2, "yellow")
    out.print()


def show_audit(out: Console, audit: Audit) -> None:
    """Print the verdict, the checks that have findings, and what was and was not checked."""
    from corpus_audit.report import wording
    from corpus_audit.report.headlines import headlines

    audit = fit_for(out, audit)
    verdict = Text(f" {audit.verdict.upper()} ", f"bold reverse {STYLES[audit.verdict]}")
    revision = f"  revision {audit.revision[:12]}" if audit.revision else ""
    out.print(Text.assemble(verdict, " ", (one_line(audit.dataset), "bold"), (revision, "dim")))
    if audit.data_verdict or audit.partial:
        out.print(wording.verdict_sentence(audit))
    flagged = wording.flagged_checks(audit)
    if flagged:
        out.print()
    for index, checks in enumerate(flagged):
        _show_check(out, checks, detailed=index < _MAX_DETAILED)
    out.print()
    for sentence in [*headlines(audit).values(), *audit.remarks[:3]]:
        out.print(one_line(sentence, 600))
    out.print(f"Checks: {wording.status_counts(audit)}.")
    for line in wording.scope_lines(audit):
        out.print(line)
    if audit.unused_waivers:
        out.print(f"Waivers that match no finding: {len(audit.unused_waivers):,}. The report lists them.")
    if audit.private_splits and is_log(out):
        out.print("Private rows are only counted here, since this output may be a log.", style="dim")


def _show_check(out: Console, checks: Sequence[CheckOutcome], detailed: bool) -> None:
    """Print one check, given its results with findings, the worst first."""
    from corpus_audit.report.sharing import in_words
    from corpus_audit.report.wording import count_in_words, result_in_words

    first, *others = checks
    result = f" in {first.split}: {result_in_words(first)}" if first.split else f": {result_in_words(first)}"
    for check in others:
        result += f"; in {check.split}: {count_in_words(check)}"
        if check.status != first.status:
            result += f", {check.status}"
    status = (f"{first.status:<5}", f"bold {STYLES[first.status]}")
    out.print(Text.assemble(status, (one_line(first.name), "bold"), one_line(result, 600)))
    if not detailed:
        return
    if example := next((finding for check in checks for finding in check.examples), None):
        indented(out, one_line(in_words(example), 400), 5)
        if shown := example.value or example.text:
            indented(out, f"“{one_line(shown, 70)}”", 5, "cyan")
    if first.status == "fail":
        indented(out, one_line(f"{first.remedy} {first.advice}".strip(), 600), 5, "dim")


def indented(out: Console, line: str, by: int, style: str = "") -> None:
    text = Text(line, style)
    out.print(Padding.indent(text, by) if out.is_terminal else Text(" " * by) + text)
