"""What a pretrained classifier says of each text. Answers are kept by model commit and text, a few at a time."""

import uuid
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.specs import Measured
from corpus_audit.errors import AuditError, ContractError, listed
from corpus_audit.progress import progress
from corpus_audit.sources.folder import tree_stamp
from corpus_audit.store.database import literal, parquet
from corpus_audit.store.keys import digest
from corpus_audit.store.records import Figure
from corpus_audit.text.pretrained import Pretrained

TEXTS_PER_FILE = 512
"""A killed run loses at most this many."""
_RARE_SHARE = 0.01
CODE = "left(sha256({}), 32)"


def prediction_figures(name: str, context: CheckContext) -> Iterator[Measured]:
    known = predicted(context, name, _own_texts(context))
    for split in context.splits.values():
        texts = _own_texts(context, split.view)
        [(cut,)] = context.fetch(
            f"select count(*) from ({texts}) join {known} on code = {CODE.format('text')} where cut"
        )
        yield Figure(name=f"{name}.cut_texts", split=split.name, value=cut, signature=signature(context, name))


def classify_shard(name: str, context: CheckContext, shard: int, shards: int) -> None:
    predicted(context, name, f"from ({_own_texts(context)}) where md5_number(text) % {shards} = {shard}")


def signature(context: CheckContext, name: str) -> str:
    model = context.pin.models[name]
    return f"model:{Path(model.name).name if model.stamp else model.name}|commit:{model.commit}"


def predicted(context: CheckContext, name: str, texts: str) -> str:
    """A table of code, said and cut, with every `text` of the query in it. `said` is the data's name, in lower case."""
    try:
        names = _matched_labels(context, name)
        folder = context.store.predictions / digest(context.pin.models[name].commit)
        _classify_new(context, name, texts, folder)
    except AuditError as error:
        raise type(error)(f"classifiers.{name}: {error}") from None
    said = " ".join(f"when {literal(label)} then {literal(own)}" for label, own in names.items())
    return f"(select code, case min(label) {said} end as said, bool_or(cut) as cut from {_kept(folder)} group by code)"


def data_labels(context: CheckContext) -> list[str]:
    """The contract's, else those that the rows have, but for rare ones, which may be slips."""
    counts = context.fetch("select label, count(*) from rows where label is not null group by all order by all")
    common = [label for label, count in counts if count >= _RARE_SHARE * sum(count for _, count in counts)]
    return list(dict.fromkeys([*(context.contract.labels or common), *context.contract.target_label.values()]))


def _own_texts(context: CheckContext, rows: str = "rows") -> str:
    columns = "text, reference" if context.contract.target_label else "text"
    return f"from (select unnest([{columns}]) as text from {rows} where label is not null) where not blank(text)"


def _matched_labels(context: CheckContext, name: str) -> dict[str, str]:
    """Either side may have labels that the other lacks. If both have, they are probably named differently."""
    model, given = context.pin.models[name], context.contract.classifiers[name].labels
    if model.fault:
        raise AuditError(model.fault.message)
    by_case = {label.lower(): own for label, own in given.items()}
    names = {label: by_case.get(label.lower(), label).lower() for label in model.labels}
    wanted, offered = {label.lower() for label in data_labels(context)}, set(names.values())
    is_unclear = wanted - offered and {own for label, own in names.items() if label.lower() not in by_case} - wanted
    if wanted and (is_unclear or not wanted & offered or by_case.keys() - {label.lower() for label in model.labels}):
        raise ContractError(
            f"the model's labels, {listed(model.labels)}, cannot be matched to the data's, "
            f"{listed(data_labels(context))}. Map them with `labels: {{{model.labels[0]}: ...}}`."
        )
    return names


def _kept(folder: Path) -> str:
    files = sorted(folder.glob("*.parquet"))
    return parquet(files) if files else "(select '' as code, '' as label, false as cut limit 0)"


def _classify_new(context: CheckContext, name: str, texts: str, folder: Path) -> None:
    context.database.execute(
        f"""
        create or replace temp table unclassified as
        from (select distinct {CODE.format("text")} as code, text from ({texts})) anti join {_kept(folder)} using (code)
        order by length(text), code
        """
    )
    [(count,)] = context.fetch("select count(*) from unclassified")
    if not count:
        return
    pinned = context.pin.models[name]
    progress.info("Loading %s", pinned.name)
    model = context.memoize(f"model {name}", lambda: Pretrained(pinned.name, None if pinned.stamp else pinned.commit))
    if pinned.stamp and tree_stamp(Path(pinned.name)) != pinned.stamp:
        raise AuditError("the model's folder changed after it was pinned. Audit again.")
    folder.mkdir(parents=True, exist_ok=True)
    done = 0
    for batch in context.database.sql("from unclassified").to_arrow_reader(TEXTS_PER_FILE):
        progress.info("Classifying with %s: %s of %s texts", name, f"{done:,}", f"{count:,}")
        labels, cuts = zip(*model.classify(batch["text"].to_pylist()), strict=True)
        with context.store.scratch.folder() as scratch:
            pq.write_table(pa.table({"code": batch["code"], "label": labels, "cut": cuts}), scratch / "file")
            (scratch / "file").rename(folder / f"{uuid.uuid4().hex}.parquet")
        done += len(batch)
