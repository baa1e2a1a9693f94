"""The integrity checks by Pointblank or Pandera, on Polars. Prints the count of each, as JSON.

Polars streams each file once, and keeps only hashes and flags of the texts, for the validator to judge.
"""

import json
import sys
from pathlib import Path

import polars as pl

folder, suffix = Path(sys.argv[1]).parent, Path(sys.argv[1]).stem.rpartition("-")[2]
labels, dialects = sys.argv[2].split(","), sys.argv[3].split(",")
SPANS = pl.List(pl.Struct({"text": pl.String, "start": pl.Int64, "end": pl.Int64}))
SCHEMA = {"id": pl.String, "text": pl.String, "label": pl.String, "dialect": pl.String, "spans": SPANS}


def scanned(path: Path) -> pl.LazyFrame:
    if suffix == "jsonl":
        return pl.scan_ndjson(path, schema=SCHEMA)
    return pl.scan_parquet(path) if suffix == "parquet" else pl.scan_csv(path, infer_schema=False)


def prepared(split: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    rows, span, text = scanned(folder / f"{split}.{suffix}"), pl.col("spans").struct, pl.col("text")
    composed = pl.coalesce(pl.when(text.str.contains(r"\p{M}")).then(text).str.normalize("NFC"), text)
    key = composed.str.replace_all(r"\s{2,}|[^\S ]", " ").str.strip_chars()
    flat = rows.with_columns(key=key).select(
        pl.col("id").hash(),
        pl.col("label", "dialect").cast(pl.Categorical),
        key=pl.when(pl.col("key") != "").then(pl.col("key").hash()),
    )
    cut = pl.col("text").str.slice(span["start"], span["end"] - span["start"])
    holds = (cut == span["text"]) & (span["end"] <= pl.col("text").str.len_chars())
    spans = pl.LazyFrame({"holds": [True]})
    if suffix != "csv":
        spans = rows.select("text", "spans").explode("spans").drop_nulls("spans").select(holds=holds)
    flat, spans = pl.collect_all([flat, spans], engine="streaming")
    new_text = pl.col("key").is_first_distinct() | pl.col("key").is_null()
    return flat.with_columns(new_id=pl.col("id").is_first_distinct(), new_text=new_text), spans


def with_pointblank(frame: pl.DataFrame, allowed: dict[str, list]) -> list[int]:
    import pointblank as pb

    validation = pb.Validate(frame)
    for column, values in allowed.items():
        is_flag = values == [True]
        validation = validation.col_vals_expr(pl.col(column)) if is_flag else validation.col_vals_in_set(column, values)
    return list(validation.interrogate(collect_tbl_checked=False).n_failed().values())


def with_pandera(frame: pl.DataFrame, allowed: dict[str, list]) -> list[int]:
    import pandera.polars as pa

    schema = pa.DataFrameSchema({column: pa.Column(checks=pa.Check.isin(values)) for column, values in allowed.items()})
    try:
        schema.validate(frame, lazy=True)
        failed = {}
    except pa.errors.SchemaErrors as errors:
        failed = dict(errors.failure_cases["column"].value_counts().rows())
    return [failed.get(column, 0) for column in allowed]


validate, counts, seen = {"pointblank": with_pointblank, "pandera": with_pandera}[sys.argv[4]], {}, None
for split in ("train", "test"):
    rows, spans = prepared(split)
    rows = rows.with_columns(filled=pl.col("key").is_not_null())
    checks = {
        "values": "filled",
        "unique_ids": "new_id",
        "unique_text": "new_text",
        "labels": "label",
        "dialect_tags": "dialect",
    }
    if seen is not None:
        rows, checks["leakage"] = (
            rows.with_columns(unseen=~pl.col("key").is_in(seen.implode()).fill_null(False)),
            "unseen",
        )
    allowed = {column: {"label": labels, "dialect": dialects}.get(column, [True]) for column in checks.values()}
    failed = [*validate(rows, allowed), *validate(spans, {"holds": [True]})]
    counts |= {f"{name} {split}": count for name, count in zip([*checks, "span_offsets"], failed, strict=True)}
    seen = rows["key"].drop_nulls()
print(json.dumps(counts))
