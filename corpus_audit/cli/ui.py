"""The command that opens the Dagster UI."""

import os
import socket
import sys
from pathlib import Path
from typing import Annotated

import typer

from corpus_audit.cli.screen import console
from corpus_audit.errors import AuditError

HOST = "127.0.0.1"


def ui(
    port: Annotated[int, typer.Option(min=1, max=65535)] = 3000,
    contracts: Annotated[
        Path | None, typer.Option(exists=True, help="A folder of contracts to show. Default: CORPUS_AUDIT_CONTRACTS.")
    ] = None,
) -> None:
    """Open the Dagster UI on this machine only, with every data set that has been audited."""
    from corpus_audit.resources.instance import dagster_home, open_instance
    from corpus_audit.store.home import Store

    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise AuditError(
            f"Port {port} cannot be used: {os.strerror(error.errno or 0)}. Choose one with --port."
        ) from None
    store = Store()
    open_instance(store).dispose()
    os.environ |= {"DAGSTER_HOME": str(dagster_home(store)), "CORPUS_AUDIT_HOME": str(store.home)}
    if contracts or ("CORPUS_AUDIT_CONTRACTS" not in os.environ and Path("contracts").is_dir()):
        os.environ["CORPUS_AUDIT_CONTRACTS"] = str(contracts or "contracts")
    if folders := os.environ.get("CORPUS_AUDIT_CONTRACTS"):
        absolute = (str(Path(folder).expanduser().resolve()) for folder in folders.split(os.pathsep))
        os.environ["CORPUS_AUDIT_CONTRACTS"] = os.pathsep.join(absolute)
    # Dagster imports from its working directory and reads a .env there, and the user's may be a delivery.
    os.chdir(dagster_home(store))
    console().print(f"The UI is starting at http://{HOST}:{port}. Press Ctrl-C to stop it.")
    options = ["-m", "corpus_audit.assets.location", "--host", HOST, "--port", str(port), "--log-level", "warning"]
    os.execv(sys.executable, [sys.executable, "-m", "dagster", "dev", *options])
