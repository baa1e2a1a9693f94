"""The entry point. Each command imports what it needs, so that `--help` answers at once."""

import gc
import io
import os
import sys
from typing import Any, TextIO

import typer

from corpus_audit.cli import auditing, comparing, contracts, deliveries, fixing, notices, reviewing, scoring, ui, worker
from corpus_audit.cli.screen import complain, console, is_log
from corpus_audit.errors import AuditError
from corpus_audit.garbage import few_collections

app = typer.Typer(
    help="Audit text data sets, dialectal Arabic first.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    auditing.run,
    auditing.demo,
    ui.ui,
    contracts.init,
    contracts.checks,
    contracts.schema,
    scoring.score,
    comparing.diff,
    fixing.fix,
    reviewing.waive,
    reviewing.sample,
    deliveries.history,
    deliveries.accept,
    deliveries.reject,
    deliveries.prune,
    notices.notice,
    notices.outbox,
    worker.worker,
):
    app.command()(command)


class _Pipe(io.FileIO):
    """Output whose reader may leave early, as `head` does. That changes neither the work nor the exit status."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def _tolerant(stream: TextIO) -> TextIO:
    """Return the stream, made to survive a closed pipe and characters that its encoding lacks."""
    if stream.isatty():
        stream.reconfigure(errors="backslashreplace")  # type: ignore[attr-defined]
        return stream
    pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(pipe, stream.encoding, errors="backslashreplace", line_buffering=True)


@few_collections()
def main() -> None:
    # OpenBLAS starts a thread for each core when NumPy or SciPy is imported, and lets them spin idle.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    sys.stdout, sys.stderr = _tolerant(sys.stdout), _tolerant(sys.stderr)
    try:
        app()
    except Exception as error:
        # Left to Python, a crash would exit 1, which means that the data failed.
        if os.environ.get("CORPUS_AUDIT_DEBUG"):
            raise
        from corpus_audit.store.home import storage_problem

        # A library's message may quote a cell, which a log must not get.
        detail = "" if is_log(console(stderr=True)) else f": {error}"
        crash = f"{type(error).__name__}{detail}. Set CORPUS_AUDIT_DEBUG=1 to see where."
        complain(str(error) if isinstance(error, AuditError) else storage_problem(error) or crash)
        sys.exit(2)
    finally:
        # Else every object is walked once more on the way out. Libraries that torch loads would report them as leaks.
        if "torch" not in sys.modules:
            gc.freeze()
