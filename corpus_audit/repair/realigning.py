"""A proposal for a split with shifted rows. It lies beside the copy, for someone to look over."""

from contextlib import suppress
from pathlib import Path

from corpus_audit.contract.names import legal_names
from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.copies import similarity_index
from corpus_audit.engine.specs import SkipError
from corpus_audit.engine.splits import ROW_BITS, Split
from corpus_audit.store.database import identifier, literal


def propose_realigned(context: CheckContext, folder: Path, dropped: list[int]) -> list[str]:
    """Write a proposal for each split with shifted rows, less the dropped ones. Returns the files' names."""
    written, has_groups = [], {"group", "dialect"} <= set(context.contract.roles())
    for name, legal in legal_names(context.splits).items():
        split, file = context.splits[name], f"corpus-audit-realigned-{legal}.csv"
        if has_groups and split.record.rows and not context.contract.is_private(name):
            with suppress(SkipError):
                _, shifts = similarity_index(context).shifts(split)
                if context.fetch(f"from {shifts} limit 1"):
                    copy = f"copy ({_realigned(split, shifts)}) to {literal(str(folder / file))}"
                    context.database.execute(copy, {"dropped": dropped})
                    written.append(file)
    return written


def _realigned(split: Split, shifts: str) -> str:
    """A shifted row keeps its text and answers, and takes the group and id of the row that it belongs to."""
    roles, first = split.contract.roles(), split.position << ROW_BITS
    moved = {split.record.stored_as.get(name) for name in [*roles["group"], *roles.get("id", [])]}
    moved -= {split.record.stored_as.get(name) for name in roles["dialect"]}
    cells = ", ".join(
        f"if(shift.seq is null, own.{cell}, place.{cell}) as {cell}" if name in moved else f"own.{cell}"
        for name, cell in zip(split.record.columns, map(identifier, split.record.columns), strict=True)
    )
    return f"""
        select {cells} from {split.stored_rows()} own
        left join {shifts} shift on shift.seq = {first} + own._row
        left join {split.stored_rows()} place on shift.place = {first} + place._row
        where {first} + own._row not in (
            select seq from {split.view} where blank(text) and seq in (select place from {shifts})
            union all select unnest($dropped::bigint[])
        )
        order by own._row
    """
