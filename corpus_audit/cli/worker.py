"""The command that makes this machine a worker of a cluster."""

import os
from typing import Annotated

import typer

from corpus_audit.cli.screen import console
from corpus_audit.errors import AuditError


def worker(
    name: Annotated[str, typer.Option(help="What the run logs call it. Default: its process id and host.")] = "",
    steps: Annotated[int, typer.Option(min=1, help="How many steps it runs at once. Each uses every core.")] = 1,
) -> None:
    """Run the steps of a cluster's audits. It needs CORPUS_AUDIT_BROKER and CORPUS_AUDIT_POSTGRES."""
    from corpus_audit.resources.settings import BROKER, POSTGRES, is_cluster

    if not is_cluster():
        raise AuditError(f"No cluster is configured. Set {BROKER} and {POSTGRES}.")
    # Loaded before Celery forks, so that no step pays for it.
    import corpus_audit.assets.definitions  # noqa: F401
    from corpus_audit.resources.cluster import work

    console().print("The worker is starting. Press Ctrl-C to stop it.")
    work(name or f"{os.getpid()}@%h", steps)
