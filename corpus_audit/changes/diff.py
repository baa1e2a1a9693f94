"""What changed between two audits: rows, findings, and the shares of labels and dialects."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from corpus_audit.changes.matching import export_rows, pair_rows
from corpus_audit.engine.audit import Audit
from corpus_audit.engine.findings import stored
from corpus_audit.engine.splits import ROW_BITS
from corpus_audit.engine.stored import open_audit
from corpus_audit.errors import AuditError
from corpus_audit.store.database import Connection, connect, literal, parquet
from corpus_audit.store.home import Store
from corpus_audit.store.records import Manifest, Record, Verdict
from corpus_audit.store.spreadsheets import write_csv

CHANGES_FILE = "changes.json"
_EXAMPLES = 5
_SMALLEST_SHIFT = 0.5
_MAX_SHIFTS = 20
_KINDS = {
    "added": "o.seq is null",
    "removed": "n.seq is null",
    "edited": "o.exact <> n.exact or o.rest <> n.rest",
    "relabelled": "o.seq + n.seq is not null and o.label is distinct from n.label",
    "moved": "o.split <> n.split",
    "renumbered": "o.id <> n.id",
}


class Side(NamedTuple):
    audit: Audit
    manifest: Manifest


class RowChange(Record):
    change: str
    id: str | None
    old_split: str | None
    old_place: str | None
    old_label: str | None
    old_text: str | None
    new_split: str | None
    new_place: str | None
    new_label: str | None
    new_text: str | None


class FindingChanges(Record):
    check: str
    new: int = 0
    mended: int = 0
    open: int = 0
    unchecked: int = 0
    """Earlier findings of a check that was not run this time. They are not known to be mended."""


class Shift(Record):
    of: str
    split: str
    value: str
    old: float
    new: float


class Changes(Record):
    old_revision: str | None
    new_revision: str | None
    old_verdict: Verdict
    new_verdict: Verdict
    rows: dict[str, int]
    """A row that was both moved and relabelled counts under each."""
    findings: list[FindingChanges]
    shifts: list[Shift]
    examples: list[RowChange]


def compare(store: Store, old: Side, new: Side, rows_file: Path | None = None) -> Changes:
    """`rows_file` gets every changed row, as CSV."""
    for side in (old, new):
        if not side.manifest.contract.splits:
            raise AuditError("The contract has no splits, so there are no rows to compare.")
        if len(side.audit.splits) < len(side.manifest.contract.splits):
            raise AuditError(
                f"One of the two could not be read, so its rows cannot be compared: {side.audit.problems[0].message}"
            )
    with store.scratch.folder() as folder, connect(store.scratch) as database:
        for name, side in (("old", old), ("new", new)):
            _load(database, store, name, side, folder / f"{name}.parquet")
        pair_rows(database, has_ids=all(side.manifest.contract.columns.id for side in (old, new)))
        changed = _changed_rows(database)
        counts = dict(database.execute("select change, count(*) from changes group by all").fetchall())
        first = f"""
            {changed} qualify row_number() over (partition by change order by new, old) <= {_EXAMPLES}
            order by kind_no, new, old
        """
        examples = database.sql(
            f"select * replace (left(old_text, 500) as old_text, left(new_text, 500) as new_text) from ({first})"
        )
        if rows_file:
            write_csv(database, f"{changed} order by kind_no, new, old", rows_file)
        return Changes(
            old_revision=old.audit.revision,
            new_revision=new.audit.revision,
            old_verdict=old.audit.verdict,
            new_verdict=new.audit.verdict,
            rows={kind: counts.get(kind, 0) for kind in _KINDS},
            examples=[RowChange(**row) for row in examples.to_arrow_table().to_pylist()],
            findings=_finding_changes(database, new.audit),
            shifts=sorted(_shifts(old.audit, new.audit), key=lambda s: -abs(s.new - s.old))[:_MAX_SHIFTS],
        )


def _load(database: Connection, store: Store, name: str, side: Side, path: Path) -> None:
    with open_audit(store, side.manifest) as opened:
        export_rows(opened.context, path)
    database.execute(f"create view {name}_rows as from {parquet([path])}")
    findings = "select '' as check_name, '' as split, 0::bigint as seq, '' as what limit 0"
    if opened.files:
        splits = ", ".join(map(literal, side.manifest.contract.splits))
        findings = f"""
            select check_name, split, ((list_position([{splits}], split) - 1)::bigint << {ROW_BITS}) + row_no as seq,
                   case when span_no is not null then coalesce(value, '')
                        when row_no is null then concat(file, chr(10), coalesce(value, reason)) else '' end as what
            from ({stored(opened.files)})
        """
    database.execute(f"create view {name}_findings as {findings}")


def _changed_rows(database: Connection) -> str:
    kinds = ", ".join(f"if({test}, '{kind}', null)" for kind, test in _KINDS.items())
    database.execute(
        f"""
        create table changes as
        select * from (
            select o.seq as old, n.seq as new, unnest(list_filter([{kinds}], lambda kind: kind is not null)) as change
            from old_rows o left join pairs on o.seq = pairs.old full join new_rows n on n.seq = pairs.new
        )
        """
    )
    sides = ", ".join(
        f"""{row}.split as {side}_split,
            {row}.file || coalesce(', sheet ' || {row}.sheet, '')
                || ', ' || {row}.unit || ' ' || {row}.line as {side}_place,
            {row}.label as {side}_label, {row}.text as {side}_text"""
        for row, side in (("o", "old"), ("n", "new"))
    )
    return f"""
        select change, coalesce(n.id, o.id) as id, {sides}
        from (select *, list_position({list(_KINDS)}, change) as kind_no from changes)
        left join old_rows o on o.seq = old left join new_rows n on n.seq = new
    """


def _finding_changes(database: Connection, new: Audit) -> list[FindingChanges]:
    """A finding is the same one if the same check flags the row that the old row became."""
    counts = database.execute(
        """
        with both_sides as (
            select check_name, split, coalesce(pairs.new, -1 - seq) as seq, what, 1 as was, 0 as is_now
            from old_findings left join pairs on seq = pairs.old
            union all
            select check_name, split, seq, what, 0, 1 from new_findings
        ),
        each_finding as (
            select check_name, arg_max(split, was) as split, sum(was) as was, sum(is_now) as is_now
            from both_sides group by check_name, seq, what, if(seq is null, split, null)
        )
        select check_name, split,
               sum(greatest(is_now - was, 0)), sum(greatest(was - is_now, 0)), sum(least(was, is_now))
        from each_finding group by all order by all
        """
    ).fetchall()
    ran = {(check.name, check.split) for check in new.checks if check.count is not None}
    splits = {split.name for split in new.splits}
    totals: dict[str, Counter[str]] = {}
    for check, split, added, gone, still in counts:
        is_known = bool({(check, split), (check, None)} & ran) or (split is not None and split not in splits)
        totals.setdefault(check, Counter()).update(
            {"new": added, "open": still, "mended" if is_known else "unchecked": gone}
        )
    return [FindingChanges(check=check, **total) for check, total in totals.items()]


def _shifts(old: Audit, new: Audit) -> Iterator[Shift]:
    sizes = [{split.name: split.rows for split in audit.splits} for audit in (old, new)]
    for of in ("label", "dialect"):
        counts = [audit.slices(f"{of}_rows") for audit in (old, new)]
        for split in (name for name in sizes[1] if sizes[0].get(name) and sizes[1][name]):
            for value in dict.fromkeys(value for side in counts for value in side.get(split, {})):
                was, now = (100 * c.get(split, {}).get(value, 0) / n[split] for c, n in zip(counts, sizes, strict=True))
                if abs(now - was) >= _SMALLEST_SHIFT:
                    yield Shift(of=of, split=split, value=value, old=was, new=now)
