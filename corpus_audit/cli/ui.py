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
    from corpus_audit.assets.serving import LOG_FILE, serve
    from corpus_audit.operations.catalog import FOLDERS_VARIABLE, contract_folders
    from corpus_audit.resources.instance import dagster_home
    from corpus_audit.store.home import Store

    store, screen = Store(), console()
    folders = [contracts.resolve()] if contracts else contract_folders()
    os.environ[FOLDERS_VARIABLE] = os.pathsep.join(map(str, folders))
    screen.print(f"The UI is starting at http://{host}:{port}. Press Ctrl-C to stop it.")
    for folder in folders:
        remark = "" if folder.exists() else ", which does not exist yet"
        screen.print(f"Watching the contracts in {folder}{remark}.", soft_wrap=True)
    screen.print(f"Its log is {dagster_home(store) / LOG_FILE}", soft_wrap=True)
    # A shell's & makes a process ignore Ctrl-C, and a service manager sends SIGTERM.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: sys.exit(0))
    serve(store, host, port)
