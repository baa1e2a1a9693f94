"""The list of changes. It lies in the copy, which may be passed on."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from corpus_audit.engine.context import CheckContext
from corpus_audit.repair.leaks import CONTAMINATED
from corpus_audit.store.database import literal
from corpus_audit.store.spreadsheets import write_csv
from corpus_audit.text.personal import masked

LOG_FILE = "corpus-audit-changes.csv"


def write_log(context: CheckContext, changes: pa.Table, refusals: Sequence[str | None], path: Path) -> None:
    """Write the log as CSV, with a line for each change.

    A change to a private split gives only the split. A row that matches a private row or a benchmark's item, or that
    is to be masked, gives only its own place.
    """
    changes = changes.append_column("refused", pa.array(refusals, pa.string()))
    for name in ("id", "text", "span_text"):
        changes = changes.set_column(changes.column_names.index(name), name, masked(changes[name]))
    private = ", ".join(literal(name) for name in context.splits if context.contract.is_private(name))
    context.database.register("logged", changes)
    write_csv(
        context.database,
        f"""
        with marked as (
            select *, not list_contains([{private}], split) as shows_place,
                   shows_place and not list_contains([{private}], coalesce(partner_split, split))
                       and reason <> {literal(CONTAMINATED)} and not is_masked as shows_cells
            from logged
        )
        select change, coalesce('no: ' || refused, 'yes') as made, split,
               case when shows_place then file end as file,
               case when shows_place then sheet end as sheet,
               case when shows_place then line end as line,
               case when shows_cells then id end as id,
               reason,
               case when shows_place then span_start || ':' || span_end end as old_offsets,
               case when shows_place then true_start || ':' || true_end end as new_offsets,
               case when shows_cells then coalesce(span_text, text) end as text,
               case when shows_cells then label end as label,
               case when shows_cells then partner end as kept_instead
        from marked
        """,
        path,
    )
