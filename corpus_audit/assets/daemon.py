"""Dagster's daemon, ending when its standard input closes, so that it never outlives `corpus-audit ui`."""

import os
import signal
import threading
from importlib.metadata import entry_points


def _end_with_the_parent() -> None:
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    entry_points(group="console_scripts")["dagster-daemon"].load()()
