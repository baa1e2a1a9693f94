"""OpusFilter's filters for what `translation` and `language` check. Prints the line numbers that it rejects."""

import json
import sys
from pathlib import Path

from opusfilter.pipeline import FilterPipeline

FILTERS = [
    {"LengthRatioFilter": {"threshold": 2.3, "unit": "char"}},
    {"NonZeroNumeralsFilter": {"threshold": 0.5}},
    {"HtmlTagFilter": {}},
    {"CharacterScoreFilter": {"scripts": ["Latin", "Arabic"], "thresholds": [0.2, 0.2]}},
    # Its fastest identifier, and the one that the product uses.
    {"Cld2Filter": {"languages": ["en", "ar"], "thresholds": [0, 0]}},
]


def main() -> None:
    sides = [Path(name).read_text("utf-8").splitlines() for name in sys.argv[1:3]]
    pairs = list(zip(*sides, strict=True))
    kept = set(FilterPipeline.from_config(FILTERS).filter(pairs))
    print(json.dumps([number for number, pair in enumerate(pairs) if pair not in kept]))


if __name__ == "__main__":
    main()
