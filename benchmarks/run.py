"""Run the benchmarks that are named, or all of them. One that fails does not stop the others."""

import compileall
import importlib
import sys
import traceback
from pathlib import Path

from generate import delivery
from timing import CORPUS_AUDIT, timed

import corpus_audit

ALL = [
    *("integrity", "formats", "text_formats", "discovery", "tasks", "scores", "ratings", "near"),
    *("translation", "content", "models", "operations", "page", "shapes", "interfaces", "scale"),
]


def main() -> None:
    # An installed package has its bytecode, as the peers do, and compiles its kernels once, on first use.
    compileall.compile_dir(Path(corpus_audit.__file__).parent, quiet=1)
    timed([CORPUS_AUDIT, "demo"])
    timed([CORPUS_AUDIT, "run", delivery(10_000) / "contract.yaml"])
    failed = []
    for name in sys.argv[1:] or ALL:
        print(f"{name}:", flush=True)
        try:
            importlib.import_module(name).main()
        except Exception, SystemExit:
            traceback.print_exc()
            failed.append(name)
    if failed:
        sys.exit(f"These failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
