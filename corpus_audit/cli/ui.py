"""The command that opens the Dagster UI."""

import os
import signal
import socket
import sys
from pathlib import Path
from typing import Annotated

import typer

from corpus_audit.cli.screen import console
from corpus_audit.errors import AuditError


def ui(
    port: Annotated[int, typer.Option(min=1, max=65535)] = 3000,
    host: Annotated[
        str, typer.Option(help="The UI has no login, so change this only inside a container.")
    ] = "127.0.0.1",
    contracts: Annotated[
        Path | None, typer.Option(exists=True, help="A folder of contracts to show. Default: CORPUS_AUDIT_CONTRACTS.")
    ] = None,
) -> None:
    """Open the Dagster UI on this machine only, with every audited data set, and run the sensors."""
    try:
        socket.create_server((host, port)).close()
    except OSError as error:
        raise AuditError(
            f"Port {port} cannot be used: {os.strerror(error.errno or 0)}. Choose one with --port."
        ) from None
    from corpus_audit.assets.definitions import contract_folders
    from corpus_audit.assets.serving import serve
    from corpus_audit.store.home import Store

    folders = [contracts.resolve()] if contracts else contract_folders()
    os.environ["CORPUS_AUDIT_CONTRACTS"] = os.pathsep.join(map(str, folders))
    console().print(f"The UI is starting at http://{host}:{port}. Press Ctrl-C to stop it.")
    # A shell's & makes a process ignore Ctrl-C, and a service manager sends SIGTERM.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: sys.exit(0))
    serve(Store(), host, port)
