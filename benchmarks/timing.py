"""Time whole processes, with their peak memory."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

CORPUS_AUDIT = str(Path(sys.executable).with_name("corpus-audit"))
ROUNDS = 3


class Timing(NamedTuple):
    seconds: float
    gigabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.gigabytes:.2f} GB"


def timed(command: Sequence[object], home: Path | None = None) -> Timing:
    """One run. Without a home it gets an empty one, so nothing is reused."""
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        environment = os.environ | {"CORPUS_AUDIT_HOME": str(home or empty)}
        process = subprocess.Popen(list(map(str, command)), stdout=output, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 1):
            sys.exit(f"{command} exited with {process.returncode}")
        output.seek(0)
        return Timing(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9, output.read())


def side_by_side(*commands: Sequence[object]) -> list[Timing]:
    """The median run of each, taken in turns so that a busy moment hits all alike."""
    rounds = [[timed(command) for command in commands] for _ in range(ROUNDS)]
    return [statistics.median_low(timings) for timings in zip(*rounds, strict=True)]


def report(name: str, measured: str, target: str, met: bool) -> None:
    print(f"{'met   ' if met else 'MISSED'} {name}: {measured} (target: {target})", flush=True)
