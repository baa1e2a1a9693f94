"""Time whole processes, with their peak memory."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

CORPUS_AUDIT = str(Path(sys.executable).with_name("corpus-audit"))
ROUNDS = int(os.environ.get("ROUNDS", 3))
# A child's peak memory starts at its parent's, so a small process stands between. It also enforces the cap.
_LAUNCHER = """
import resource, subprocess, sys, time
cap, started, child = float(sys.argv[1]), time.perf_counter(), subprocess.Popen(sys.argv[2:])
while cap and child.poll() is None:
    with open(f"/proc/{child.pid}/statm") as pages:
        if int(pages.read().split()[1]) * resource.getpagesize() > cap * 1e9:
            child.kill()
    time.sleep(0.05)
status, used = child.wait(), resource.getrusage(resource.RUSAGE_CHILDREN)
print(status, time.perf_counter() - started, used.ru_maxrss, used.ru_utime + used.ru_stime, file=sys.stderr)
"""


class Timing(NamedTuple):
    seconds: float
    gigabytes: float
    output: str
    cpu_seconds: float = 0

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.gigabytes:.2f} GB"


def timed(command: Sequence[object], home: Path | None = None, cap_gigabytes: float = 0) -> Timing:
    """One run. Without a home it gets an empty one, so nothing is reused. Past a cap, on Linux, it is killed."""
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryFile("w+") as output:
        environment = os.environ | {"CORPUS_AUDIT_HOME": str(home or empty)}
        launch = [sys.executable, "-c", _LAUNCHER, str(cap_gigabytes), *map(str, command)]
        *said, last = subprocess.run(launch, stdout=output, stderr=subprocess.PIPE, env=environment).stderr.splitlines()
        status, seconds, peak, cpu_seconds = map(float, last.split())
        if status not in (0, 1) or b"Traceback (most recent call last):" in said:
            sys.exit(f"{command} exited with {status}: {said[-5:]}")
        output.seek(0)
        return Timing(seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e9, output.read(), cpu_seconds)


def side_by_side(*commands: Sequence[object], rounds: int = ROUNDS) -> list[Timing]:
    """The median run of each, taken in turns so that a busy moment hits all alike."""
    taken = [[timed(command) for command in commands] for _ in range(rounds)]
    return [statistics.median_low(timings) for timings in zip(*taken, strict=True)]


def called[T](function: Callable[[], T], rounds: int = ROUNDS) -> tuple[float, T]:
    """The median seconds of a call in this process, and its answer."""
    seconds = []
    for _ in range(rounds):
        started = time.perf_counter()
        answer = function()
        seconds.append(time.perf_counter() - started)
    return statistics.median_low(seconds), answer


def peer(name: str, *arguments: object) -> list[object]:
    return [sys.executable, Path(__file__).parent / "peers" / f"{name}.py", *arguments]


def figures(timing: Timing) -> dict[tuple[str, str | None, str | None], float]:
    return {(f["name"], f["split"], f["slice"]): f["value"] for f in json.loads(timing.output)["figures"]}


def agree(what: str, ours: Mapping[Any, float], theirs: Mapping[Any, float], within: float = 1e-9) -> None:
    if differ := {key: (ours[key], value) for key, value in theirs.items() if abs(ours[key] - value) > within}:
        sys.exit(f"{what}: the answers differ (ours, theirs): {differ}")


def report_speed(name: str, ours: float | Timing, theirs: float | Timing, target: float) -> None:
    own, other = (side.seconds if isinstance(side, Timing) else side for side in (ours, theirs))
    shown = " against ".join(str(side) if isinstance(side, Timing) else f"{side:.2f} s" for side in (ours, theirs))
    report(name, f"{other / own:.1f}x as fast; {shown}", f"{target:g}x", other / own >= target)


def report(name: str, measured: str, target: str, met: bool) -> None:
    print(f"{'met   ' if met else 'MISSED'} {name}: {measured} (target: {target})", flush=True)
