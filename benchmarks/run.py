"""Run the benchmarks that are named, or all of them."""

import importlib
import sys

for name in sys.argv[1:] or ["integrity", "formats"]:
    importlib.import_module(name).main()
