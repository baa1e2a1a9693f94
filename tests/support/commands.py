"""Commands run in the test's own process, which spares the seconds that a new one takes to import Dagster."""

import signal

from typer.testing import CliRunner

from corpus_audit.cli.main import app


def invoke(*arguments):
    """Run a command, and return its `exit_code`, `stdout` and `stderr`. An error that would exit 2 is raised."""
    handler = signal.getsignal(signal.SIGTERM)
    try:
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    finally:
        signal.signal(signal.SIGTERM, handler)
