"""A row as a reviewer reads it: its texts and answers in plain words, with personal data masked."""

from collections.abc import Iterator, Mapping
from typing import Any

from corpus_audit.contract.schema import Contract
from corpus_audit.engine.context import CheckContext
from corpus_audit.repair.masks import Masks

Row = Mapping[str, Any]


def shown_rows(context: CheckContext, seqs: list[int]) -> list[dict[str, str]]:
    """The cells of each of these rows by their headings. A row with no id is named by its place."""
    sql = "from rows where seq in (select unnest($seqs))"
    rows = context.database.sql(sql, params={"seqs": seqs}).to_arrow_table().to_pylist()
    by_seq = {row["seq"]: row for row in rows}
    return [_shown(context.contract, by_seq[seq]) for seq in seqs]


def _shown(contract: Contract, row: Row) -> dict[str, str]:
    cells = {"id": row["id"] or row["place"], "split": row["split"], "dialect": row["dialect"]}
    cells |= dict(_texts(contract, row))
    cells |= {"choices": _choices(contract, row), "label": ", ".join(row["labels"] or []), "score": row["score_cell"]}
    cells |= {"votes": ", ".join(filter(None, row["votes"] or [])), "spans": _spans(row)}
    masks = Masks.of(filter(None, [*cells.values(), " ".join(filter(None, row["tokens"] or []))]))
    if row["tags"]:
        tokens = masks.in_tokens([token or "" for token in row["tokens"] or []])
        cells["tags"] = "\n".join(
            f"{token}  {tag}" for token, tag in zip(tokens, row["tags"], strict=False) if tag != "O"
        )
    return {heading: masks.in_text(cell or "") for heading, cell in cells.items()}


def _texts(contract: Contract, row: Row) -> Iterator[tuple[str, str | None]]:
    columns = contract.columns.text
    texts = {f"text: {name}" if len(columns) > 1 else "text": row[f"text_{n}"] for n, name in enumerate(columns)}
    if row["over_text"] not in (*texts.values(), row["output"], *row["answers"]):
        yield "context", row["over_text"]
    if row["turns"]:
        yield "conversation", "\n\n".join(f"{turn['speaker']}: {turn['content'] or ''}" for turn in row["turns"])
    if not row["turns"] or len(texts) > 1:
        yield from texts.items()
    yield "output", row["output"]
    yield "reference", "\n\n".join(row["answers"])
    yield "chosen", row["chosen"]
    yield "rejected", row["rejected"]


def _choices(contract: Contract, row: Row) -> str:
    """Each choice after its column's name, since the key may be that name. Those of a list are only in order."""
    names, choices = contract.columns.choices, row["choices"] or []
    marks = [f"{name}:" for name in names] if len(names) == len(choices) else ["•"] * len(choices)
    return "\n".join(f"{mark} {choice or ''}" for mark, choice in zip(marks, choices, strict=True))


def _spans(row: Row) -> str:
    """The words that each span marks, with its category and severity."""
    lines = []
    for span in filter(None, row["spans"] or []):
        words = (row["over_text"] or "")[span["first"] or 0 : span["last"] or 0]
        lines.append("  ".join(filter(None, [f"“{span['text'] or words}”", span["category"], span["severity"]])))
    return "\n".join(lines)
