"""The entry point. Each command imports what it needs, so that `--help` answers at once."""

import gc
import os
import sys

import typer

from corpus_audit.cli import auditing, comparing, contracts, deliveries, fixing, notices, scoring, ui, worker
from corpus_audit.cli.screen import complain
from corpus_audit.errors import AuditError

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
    deliveries.history,
    deliveries.accept,
    deliveries.reject,
    deliveries.prune,
    notices.notice,
    notices.outbox,
    worker.worker,
):
    app.command()(command)


def main() -> None:
    # Importing Dagster makes a million objects that live on, and each collection would walk them all.
    gc.set_threshold(1_000_000)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app()
    except Exception as error:
        # Left to Python, a crash would exit 1, which means that the data failed.
        if os.environ.get("CORPUS_AUDIT_DEBUG"):
            raise
        crash = f"{type(error).__name__}: {error}. Set CORPUS_AUDIT_DEBUG=1 to see where."
        complain(str(error) if isinstance(error, AuditError) else crash)
        sys.exit(2)
    finally:
        gc.freeze()
