"""Run the benchmarks that are named, or all of them."""

import importlib
import sys

from timing import CORPUS_AUDIT, timed

ALL = [
    *("integrity", "formats", "text_formats", "discovery", "tasks", "scores", "ratings", "near"),
    *("translation", "content", "models", "operations", "page", "shapes", "scale"),
]

# Kernels are compiled on first use, once for an installation.
timed([CORPUS_AUDIT, "demo"])
for name in sys.argv[1:] or ALL:
    importlib.import_module(name).main()
