"""The integrity checks as a pandas and Great Expectations script. Prints the count of each, as JSON.

`plain` uses each library as its documentation shows. `tuned` is what profiling that script leads to.
"""

import json
import os
import sys
import unicodedata
from pathlib import Path

os.environ["GX_ANALYTICS_ENABLED"] = "false"

import great_expectations as gx
import great_expectations.expectations as expect
import pandas as pd
from great_expectations.data_context.types.base import ProgressBarsConfig

folder, labels, dialects = Path(sys.argv[1]), sys.argv[2].split(","), sys.argv[3].split(",")
tuned = sys.argv[4] == "tuned"
context = gx.get_context(mode="ephemeral")
context.variables.progress_bars = ProgressBarsConfig(globally=False)
batches = context.data_sources.add_pandas("p").add_dataframe_asset("a").add_batch_definition_whole_dataframe("b")
counts, seen = {}, None
for split in ("train", "test"):
    rows = pd.read_json(folder / f"{split}.jsonl", lines=True, engine="pyarrow" if tuned else "ujson")
    texts = rows["text"].tolist()
    if tuned:
        keys = pd.Series([" ".join(unicodedata.normalize("NFC", text).split()) for text in texts], dtype=object)
    else:
        keys = rows["text"].str.normalize("NFC").str.split().str.join(" ").astype(object)
    rows["key"] = keys.where(keys != "")
    rows["new_id"] = ~rows["id"].duplicated()
    rows["new_text"] = ~rows["key"].duplicated() | rows["key"].isna()
    rows["bad_spans"] = [
        sum(span["end"] > len(text) or text[span["start"] : span["end"]] != span["text"] for span in spans)
        for text, spans in zip(texts, rows.pop("spans"), strict=True)
    ]
    suite = {
        "values": expect.ExpectColumnValuesToNotBeNull(column="key"),
        "unique_ids": expect.ExpectColumnValuesToBeInSet(column="new_id", value_set=[True]),
        "unique_text": expect.ExpectColumnValuesToBeInSet(column="new_text", value_set=[True]),
        "labels": expect.ExpectColumnValuesToBeInSet(column="label", value_set=labels),
        "dialect_tags": expect.ExpectColumnValuesToBeInSet(column="dialect", value_set=dialects),
        "span_offsets": expect.ExpectColumnValuesToBeInSet(column="bad_spans", value_set=[0]),
    }
    if seen is not None:
        rows["leaked"] = rows["key"].isin(seen)
        suite["leakage"] = expect.ExpectColumnValuesToBeInSet(column="leaked", value_set=[False])
    whole = None if tuned else batches.get_batch({"dataframe": rows})
    for name, expectation in suite.items():
        batch = whole or batches.get_batch({"dataframe": rows[[expectation.column]]})
        failing = batch.validate(expectation, result_format="COMPLETE").result["unexpected_index_list"]
        counts[f"{name} {split}"] = int(rows["bad_spans"][failing].sum()) if name == "span_offsets" else len(failing)
    seen = set(rows["key"].dropna())
print(json.dumps(counts))
