"""The rows that can be dropped as repeats with no loss: an earlier row has the same cell in every column but the id."""

import re

from corpus_audit.engine.splits import Split
from corpus_audit.store.database import identifier, literal

_TEXT_ROLES = ("text", "reference", "output")


def whole_repeats(split: Split, spans: str) -> str:
    """A query for the seq of each repeat, with the first row like it as its partner.

    `spans` is a table of every span, with its right start. Spans are compared as they will be once they are moved, or
    a second repair would find more to drop.
    """
    cells = ", ".join(_compared_cell(split, column) for column in _compared_columns(split))
    rows = split.role_query({"compared_cells": f"fingerprint(to_json([{cells}])::varchar)"})
    return f"""
        select seq, min(seq) over (partition by compared_cells, offsets) as partner
        from ({rows})
        left join (
            select seq, list([coalesce(true_start, span_start), coalesce(true_end, span_end)] order by span_no) offsets
            from {spans} group by seq
        ) using (seq)
        where not blank(text)
        qualify seq > partner
    """


def _compared_columns(split: Split) -> list[str]:
    """Every stored column, but those that do nothing else than identify the row."""
    roles = split.contract.roles()
    in_use = [name for role, names in roles.items() if role != "id" for name in names]
    in_use += split.contract.settings("unique_text").per
    ids = {split.record.stored_as.get(name) for name in roles.get("id", []) if name not in in_use}
    return [column for column in split.record.columns if column not in ids]


def _compared_cell(split: Split, column: str) -> str:
    """SQL for what a cell is compared by. Texts are normalized, as `unique_text` has them; other cells are exact."""
    cell = f"coalesce(stored.{identifier(column)}, '')"
    roles = {role for role, names in split.contract.roles().items() if column in map(split.record.stored_as.get, names)}
    if "spans" in roles and (fields := split.contract.spans):
        offsets = rf"""["']({re.escape(fields.start)}|{re.escape(fields.end)})["']\s*:\s*(\[[^\]]*\]|[^,}}]*)"""
        ignored = literal(rf"^\[\]$|{offsets}")
        return f"regexp_replace({cell}, {ignored}, '', 'g')"
    if roles.intersection(_TEXT_ROLES):
        return f"normalized({cell})"
    return cell
