"""What the terminal shows. Text from the data is never read as markup, and its control characters are escaped."""

import logging
import os
import time
from collections import defaultdict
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


def fit_for(out: Console, audit: "Audit") -> "Audit":
    """The audit as this output may show it. A log gets no private text and no personal data."""
    from corpus_audit.report.sharing import without_secrets

    return without_secrets(audit) if is_log(out) else audit


def complain(message: str) -> None:
    console(stderr=True).print(Text.assemble(("error: ", "bold red"), printable(message)), soft_wrap=True)


class _Progress(logging.Handler):
    """A spinner on a terminal. In a log, a line now and then once the work has taken a while."""

    def __init__(self) -> None:
        super().__init__()
        self.console, self.last = console(stderr=True), time.monotonic()
        self.status = self.console.status("Starting")

    def emit(self, record: logging.LogRecord) -> None:
        message = Text(one_line(record.getMessage()))
        self.status.update(message)
        if not self.console.is_terminal and time.monotonic() - self.last > _QUIET_S:
            self.console.print(message)
            self.last = time.monotonic()


@contextmanager
def showing_progress() -> Iterator[None]:
    handler = _Progress()
    progress.addHandler(handler)
    progress.setLevel(logging.INFO)
    progress.propagate = False
    try:
        with handler.status:
            yield
    finally:
        progress.removeHandler(handler)


def show_inferred(out: Console, contract: "Contract") -> None:
    out.print("No contract was given, so one was inferred:", style="bold")
    for name, parts in contract.splits.items():
        files = ", ".join(pattern for part in parts for pattern in part.patterns)
        indented(out, f"{one_line(name)}: {one_line(files)}{' (blind)' * parts[0].blind}", 2)
    roles = (f"{role} = {' + '.join(map(one_line, names))}" for role, names in contract.roles().items())
    indented(out, ", ".join(roles), 2)
    for note in contract.notes:
        indented(out, one_line(note, 600), 2, "yellow")
    out.print()


def show_audit(out: Console, audit: "Audit") -> None:
    from corpus_audit.report.headlines import headlines

    audit = fit_for(out, audit)
    verdict = Text(f" {audit.verdict.upper()} ", f"bold reverse {STYLES[audit.verdict]}")
    partial = "  (only some checks were run)" if audit.partial else ""
    out.print(Text.assemble(verdict, " ", (one_line(audit.dataset), "bold"), partial))
    sizes = [f"{one_line(split.name)} {split.rows:,}{' (blind)' * split.blind}" for split in audit.splits]
    if sizes:
        out.print(f"Rows: {', '.join(sizes)}. Revision {(audit.revision or '')[:12]}.", style="dim")
    flagged = audit.flagged()
    if flagged:
        out.print()
    for index, checks in enumerate(flagged.values()):
        _show_check(out, checks, detailed=index < _MAX_DETAILED)
    out.print()
    for sentence in [*headlines(audit).values(), *audit.remarks[:3]]:
        out.print(one_line(sentence, 600))
    counts = [(sum(check.status == status for check in audit.checks), status) for status in STYLES]
    out.print("Checks: " + ", ".join(f"{count} {status}" for count, status in counts if count) + ".")
    skipped: dict[str, dict[str, None]] = defaultdict(dict)
    ran = {check.name for check in audit.checks if check.status != "skipped"}
    for check in audit.checks:
        if check.status == "skipped" and not audit.problems:
            skipped[check.message][one_line(check.name + f" in {check.split}" * (check.name in ran))] = None
    if skipped:
        out.print(
            "Skipped: " + "; ".join(f"{', '.join(n)} ({one_line(why)})" for why, n in skipped.items()) + ".",
            style="dim",
        )


def _show_check(out: Console, checks: Sequence["CheckOutcome"], detailed: bool) -> None:
    from corpus_audit.report.sharing import in_words

    first, *others = checks
    result = f"{f' in {first.split}' if first.split else ''}: {first.message}"
    result += "".join(
        f"; in {check.split}: {check.count or 0:,}{' (warn)' * (check.status != first.status)}" for check in others
    )
    status = (f"{first.status:<5}", f"bold {STYLES[first.status]}")
    out.print(Text.assemble(status, (one_line(first.name), "bold"), one_line(result, 600)))
    if detailed and first.examples:
        indented(out, one_line(in_words(first.examples[0]), 400), 5)
        if shown := first.examples[0].value or first.examples[0].text:
            indented(out, f"“{one_line(shown, 70)}”", 5, "cyan")
        if first.status == "fail":
            indented(out, first.remedy, 5, "dim")


def indented(out: Console, line: str, by: int, style: str = "") -> None:
    text = Text(line, style)
    out.print(Padding.indent(text, by) if out.is_terminal else Text(" " * by) + text)
