"""Each system's MQM penalty, and the raters' character F1, as a plain pandas script."""

import csv
import json
import sys
from itertools import combinations
from pathlib import Path

import pandas as pd

lines = pd.read_csv(Path(sys.argv[1], "all.tsv"), sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False)
lines["weight"] = lines["severity"].map({"Major": 5.0, "Minor": 1.0}).fillna(0)
lines.loc[(lines["severity"] == "Minor") & (lines["category"] == "Fluency/Punctuation"), "weight"] = 0.1
lines["marked"] = [range(text.find("<v>"), text.find("</v>") - len("<v>")) for text in lines["target"]]

ratings = lines.groupby(["system", "seg_id", "rater"])
penalties = ratings["weight"].sum().groupby(["system", "seg_id"]).mean().groupby("system").mean()
characters = ratings["marked"].agg(lambda spans: set().union(*spans))
both = either = 0
for _, raters in characters.groupby(["system", "seg_id"]):
    for one, other in combinations(raters, 2):
        both, either = both + len(one & other), either + len(one) + len(other)
found = [("mqm_penalty", system, penalty) for system, penalty in penalties.items()]
print(json.dumps([*found, ("agreement.char_f1", None, 200 * both / either)]))
