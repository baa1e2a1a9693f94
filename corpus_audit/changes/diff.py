"""What changed between two audits: rows, findings, and the shares of labels and dialects."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from corpus_audit.changes.cells import add_edited_cells
from corpus_audit.changes.findings import FindingChanges, export_findings, finding_changes
from corpus_audit.changes.matching import export_rows, pair_rows
from corpus_audit.contract.locations import short_name
from corpus_audit.engine.audit import Audit
from corpus_audit.engine.splits import Split
from corpus_audit.engine.stored import open_audit
from corpus_audit.errors import AuditError
from corpus_audit.store.database import Connection, connect, parquet
from corpus_audit.store.home import Store
from corpus_audit.store.records import Manifest, Record, Verdict
from corpus_audit.store.spreadsheets import write_csv
from corpus_audit.text.personal import masked_text, shortened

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
    """One of the two audits that are compared."""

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
    columns: list[str] = []
    """For an edited row, the columns that differ."""
    old_value: str | None = None
    new_value: str | None = None
    """The cells of the first of those columns."""


class Shift(Record):
    """The percent of a split's rows that have a label or a dialect, before and after."""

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

    def without_secrets(self, private_splits: Collection[str]) -> Changes:
        """The same counts, with no row or label of these splits, and with personal data masked."""
        shifts = [shift for shift in self.shifts if shift.split not in private_splits]
        examples = [row for row in self.examples if not {row.old_split, row.new_split}.intersection(private_splits)]
        return self.model_copy(update={"shifts": list(map(_masked, shifts)), "examples": list(map(_masked, examples))})


def _masked(record: Record) -> Record:
    return record.model_copy(update={name: masked_text(value) for name, value in record if isinstance(value, str)})


def compare(store: Store, old: Side, new: Side, rows_file: Path | None = None) -> Changes:
    """What changed from the old audit to the new. `rows_file` gets every changed row, as CSV."""
    for side in (old, new):
        _refuse_unread(side)
    with store.scratch.folder() as folder, connect(store.scratch) as database:
        splits = [_load(database, store, name, side, folder) for name, side in (("old", old), ("new", new))]
        pair_rows(database, has_ids=all(side.manifest.contract.columns.id for side in (old, new)))
        _add_changes(database)
        add_edited_cells(database, *splits)
        counts = dict(database.execute("select change, count(*) from changes group by all").fetchall())
        if rows_file:
            rows = f"select * replace (array_to_string(columns, ', ') as columns) from ({_changed_rows('changes')})"
            write_csv(database, rows, rows_file)
        return Changes(
            old_revision=old.audit.revision,
            new_revision=new.audit.revision,
            old_verdict=old.audit.verdict,
            new_verdict=new.audit.verdict,
            rows={kind: counts.get(kind, 0) for kind in _KINDS},
            examples=_examples(database),
            findings=finding_changes(database, new.audit),
            shifts=sorted(_shifts(old.audit, new.audit), key=lambda s: -abs(s.new - s.old))[:_MAX_SHIFTS],
        )


def _refuse_unread(side: Side) -> None:
    """Raise if a split could not be read. The cause is left to the report, since it may quote private rows."""
    if not side.manifest.contract.splits:
        raise AuditError("The contract has no splits, so there are no rows to compare.")
    if len(side.audit.splits) < len(side.manifest.contract.splits):
        raise AuditError(
            f"{short_name(side.audit.source)} could not be read, so its rows cannot be compared. "
            "`corpus-audit run` on it says why."
        )


def _load(database: Connection, store: Store, name: str, side: Side, folder: Path) -> list[Split]:
    """Make the views NAME_rows and NAME_findings. Returns the side's splits."""
    paths = {table: folder / f"{name}_{table}.parquet" for table in ("rows", "findings")}
    with open_audit(store, side.manifest) as opened:
        export_rows(opened.context, paths["rows"])
        export_findings(opened, paths["findings"])
    for table, path in paths.items():
        database.execute(f"create view {name}_{table} as from {parquet([path])}")
    return list(opened.context.splits.values())


def _add_changes(database: Connection) -> None:
    """Make the table `changes`, with the old and new seq of a row for each kind of change that it had."""
    kinds = ", ".join(f"if({test}, '{kind}', null)" for kind, test in _KINDS.items())
    database.execute(
        f"""
        create table changes as
        select o.seq as old, n.seq as new, unnest(list_filter([{kinds}], lambda kind: kind is not null)) as change
        from old_rows o left join pairs on o.seq = pairs.old full join new_rows n on n.seq = pairs.new
        """
    )


def _changed_rows(changes: str) -> str:
    """A query for these rows of `changes` in order, with the fields of a `RowChange`."""
    sides = ", ".join(
        f"{row}.{column} as {side}_{column}"
        for row, side in (("o", "old"), ("n", "new"))
        for column in ("split", "place", "label", "text")
    )
    return f"""
        select change, coalesce(n.id, o.id) as id, {sides}, coalesce(columns, []) as columns, old_value, new_value
        from {changes} c
        left join old_rows o on o.seq = c.old left join new_rows n on n.seq = c.new
        left join edited_cells on change = 'edited' and edited_cells.new = c.new
        order by list_position({list(_KINDS)}, change), c.new, c.old
    """


def _examples(database: Connection) -> list[RowChange]:
    """The first rows of each kind of change, with long texts cut."""
    first = f"(from changes qualify row_number() over (partition by change order by new, old) <= {_EXAMPLES})"
    rows = database.sql(_changed_rows(first)).to_arrow_table().to_pylist()
    return [RowChange.model_validate({name: shortened(cell) for name, cell in row.items()}) for row in rows]


def _shifts(old: Audit, new: Audit) -> Iterator[Shift]:
    """Each label and dialect whose share of a split has changed by half a point or more."""
    old_sizes, new_sizes = ({split.name: split.rows for split in audit.splits} for audit in (old, new))
    for of in ("label", "dialect"):
        old_counts, new_counts = (audit.slices(f"{of}_rows") for audit in (old, new))
        for split in new_sizes:
            if not (old_sizes.get(split) and new_sizes[split]):
                continue
            before, after = old_counts.get(split, {}), new_counts.get(split, {})
            for value in before | after:
                was, now = 100 * before.get(value, 0) / old_sizes[split], 100 * after.get(value, 0) / new_sizes[split]
                if abs(now - was) >= _SMALLEST_SHIFT:
                    yield Shift(of=of, split=split, value=value, old=was, new=now)
