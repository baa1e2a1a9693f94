"""Postgres, Redis and workers, as real processes on loopback."""

import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from support.deliveries import COMMAND
from support.ui import free_port, kill, wait_for

PASSWORD = "br0ker-passw0rd"


@contextmanager
def running(*command, **options):
    process = psutil.Popen(list(map(str, command)), stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, **options)
    try:
        yield process
    finally:
        kill(process)


@contextmanager
def servers(initdb, redis):
    """The environment that chooses them."""
    # Postgres refuses to run as root, and pytest's folders are closed to other users.
    user, ports = "nobody" if os.geteuid() == 0 else None, (free_port(), free_port())
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        if user:
            shutil.chown(folder, user)
        binaries, options = Path(initdb).resolve().parent, {"user": user, "cwd": folder}
        subprocess.run(
            [initdb, "-D", "data", "-U", "audit", "-A", "trust", "--no-sync"],
            check=True,
            capture_output=True,
            **options,
        )
        stack.enter_context(running(binaries / "postgres", "-D", "data", "-p", ports[0], "-k", folder, "-F", **options))
        listening = ["--port", ports[1], "--bind", "127.0.0.1", "--requirepass", PASSWORD, "--save", ""]
        stack.enter_context(running(redis, *listening, cwd=folder))
        wait_for(
            lambda: (
                not subprocess.call(
                    [
                        binaries / "pg_isready",
                        "-q",
                        "-U",
                        "audit",
                        "-d",
                        "postgres",
                        "-h",
                        "127.0.0.1",
                        "-p",
                        str(ports[0]),
                    ]
                )
            )
        )
        yield {
            "CORPUS_AUDIT_POSTGRES": f"postgresql+psycopg2://audit@127.0.0.1:{ports[0]}/postgres",
            "CORPUS_AUDIT_BROKER": f"redis://:{PASSWORD}@127.0.0.1:{ports[1]}/0",
        }


def worker(name):
    return running(COMMAND, "worker", "--name", name)
