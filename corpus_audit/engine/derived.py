"""What a model derives from each text, computed once for each distinct text and kept by the model's commit."""

import uuid
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from corpus_audit.engine.context import CheckContext
from corpus_audit.errors import AuditError
from corpus_audit.progress import progress
from corpus_audit.sources.folder import tree_stamp
from corpus_audit.store.database import parquet
from corpus_audit.store.records import Model

TEXTS_PER_FILE = 512
"""A killed run loses the work on at most this many texts."""


def text_code(text: str) -> str:
    """Return SQL for the `code` under which the values of a text are kept. `text` is an SQL expression."""
    return f"left(sha256({text}), 32)"


def derived_table(
    context: CheckContext,
    folder: Path,
    texts: str,
    columns: Mapping[str, str],
    compute: Callable[[list[str]], Mapping[str, Any]],
    activity: str,
) -> str:
    """Return SQL for a table of `code` and `columns` that has every `text` of the query `texts`.

    `columns` gives each column's SQL type. `compute` returns those columns for a list of texts, and is asked only about
    texts that `folder` does not hold yet. Two runs at once may both keep a text, so a code can stand in several rows.
    """
    context.database.execute(
        f"""
        create or replace temp table underived as
        from (select distinct {text_code("text")} as code, text from ({texts}))
        anti join {_kept(folder, columns)} using (code)
        order by length(text), code
        """
    )
    [(count,)] = context.fetch("select count(*) from underived")
    done = 0
    for batch in context.database.sql("from underived").to_arrow_reader(TEXTS_PER_FILE):
        progress.info("%s: %s of %s texts", activity, f"{done:,}", f"{count:,}")
        table = pa.table({"code": batch["code"], **compute(batch["text"].to_pylist())})
        folder.mkdir(parents=True, exist_ok=True)
        with context.store.scratch.folder() as scratch:
            pq.write_table(table, scratch / "file")
            (scratch / "file").rename(folder / f"{uuid.uuid4().hex}.parquet")
        done += len(batch)
    context.database.execute("drop table underived")
    return _kept(folder, columns)


def loaded_model[Loaded](context: CheckContext, pinned: Model, load: Callable[[str, str | None], Loaded]) -> Loaded:
    """Return `load(name, commit)` for a pinned model, loaded once. A local folder has no commit to ask for."""

    def load_as_pinned() -> Loaded:
        progress.info("Loading %s", pinned.name)
        model = load(pinned.name, None if pinned.stamp else pinned.commit)
        if pinned.stamp and tree_stamp(Path(pinned.name)) != pinned.stamp:
            raise AuditError("the model's folder changed after it was pinned. Audit again.")
        return model

    return context.memoize(f"model {pinned.commit} {load}", load_as_pinned)


def model_signature(pinned: Model) -> str:
    """Return the part of a figure's signature that names a model and its commit."""
    name = Path(pinned.name).name if pinned.stamp else pinned.name
    return f"model:{name}|commit:{pinned.commit}"


def _kept(folder: Path, columns: Mapping[str, str]) -> str:
    if files := sorted(folder.glob("*.parquet")):
        return parquet(files)
    nulls = ", ".join(f"null::{kind} as {name}" for name, kind in columns.items())
    return f"(select '' as code, {nulls} limit 0)"
