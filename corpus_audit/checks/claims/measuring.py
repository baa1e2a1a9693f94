"""Measure each claim of the contract, by a figure of the audit or by its own SQL."""

import math
import re
from collections.abc import Iterator

import pyarrow as pa

from corpus_audit.checks.claims import GROUP
from corpus_audit.contract.check_settings import TimeLimitOptions
from corpus_audit.contract.claims import Claim
from corpus_audit.contract.schema import Contract
from corpus_audit.engine.conditions import has_key
from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.sandbox import confine, select_into, users_rows
from corpus_audit.engine.specs import (
    EVERY_CHECK,
    EVERY_FIGURE,
    Measured,
    MeasureSpec,
    SpecFactory,
)
from corpus_audit.engine.splits import stored_rows
from corpus_audit.errors import AuditError, ContractError, listed
from corpus_audit.readers.attached import read_attached
from corpus_audit.scoring.printed import against, number
from corpus_audit.store.database import Connection, connect, identifier
from corpus_audit.store.records import Fault
from corpus_audit.store.results import ClaimResult, Figure

MAX_ROWS = 10_000
_FIGURES = pa.schema(
    {"name": "string", "split": "string", "slice": "string", "value": "float64", "low": "float64", "high": "float64"}
)
_FILES = pa.schema({"name": "string", "sha256": "string", "size": "int64"})


def measure_claims(context: CheckContext) -> Iterator[Measured]:
    """Yield a result for each claim, and how many hold, are off by rounding, and differ."""
    figures, results = context.upstream_figures(), list[ClaimResult]()
    active = [(index, claim) for index, claim in enumerate(context.contract.claims) if claim.severity != "off"]
    faults = [each.outcome for each in context.upstream if isinstance(each.outcome, Fault)]
    with connect(context.store.scratch) as database:
        _load(database, context, figures)
        confine(database)
        for index, claim in active:
            own = list(_results(context, claim, _measured(database, context, figures, index, claim)))
            # A figure that is missing because its step broke says nothing about the claim.
            if faults and _reads(claim, "figures") and any(result.measured is None for result in own):
                raise AuditError(f"claims[{index}] could not be measured: {faults[0].message}")
            results += own
    yield from results
    for name, outcome in (("hold", "holds"), ("rounding", "rounding"), ("differ", "differs")):
        yield Figure(name=f"claims.{name}", value=sum(result.outcome == outcome for result in results))


def _reads(claim: Claim, word: str) -> bool:
    """Return whether a claim names this word. One of a figure counts as naming `figures` and that figure."""
    return bool(re.search(rf"(?i)\b{word}\b", claim.sql or f"figures {claim.figure and claim.figure.name}"))


def _load(database: Connection, context: CheckContext, figures: list[Figure]) -> None:
    """Create the tables that the claims' SQL may read."""
    contract = context.contract
    files = [{"name": name, **dict(file)} for at in context.pin.snapshots.values() for name, file in at.files.items()]
    database.from_arrow(pa.Table.from_pylist(list(map(dict, figures)), _FIGURES)).create("figures")
    database.from_arrow(pa.Table.from_pylist(files, _FILES)).create("_files")
    if context.splits and any(claim.sql and _reads(claim, "rows") for claim in contract.claims):
        database.execute("create table rows as " + " union all by name ".join(map(users_rows, context.splits.values())))
    for name, table in contract.tables.items():
        record, folder = read_attached(f"tables.{name}", table, context.pin.tables[name], [], context.store)
        if not record.rows:
            raise ContractError(f"tables.{name}: the table has no rows.")
        rows = stored_rows(record, folder)
        cells = ", ".join(_typed(database, rows, identifier(column)) for column in record.columns)
        database.execute(f"create table {identifier(name)} as select {cells}, _line from {rows} order by _row")


def _typed(database: Connection, rows: str, column: str) -> str:
    """A column becomes one of numbers only if that loses nothing of how each cell was printed."""
    [(is_numbers, fewest, most)] = database.execute(
        f"""
        select bool_and(regexp_full_match({column}, '-?(0|[1-9]\\d{{0,14}})(\\.\\d{{1,12}})?')),
               min(length(split_part({column}, '.', 2))), max(length(split_part({column}, '.', 2)))
        from {rows} where {column} <> ''
        """
    ).fetchall()
    kind = "varchar"
    if is_numbers and fewest == most:
        kind = f"decimal(28, {most})" if most else "bigint"
    return f"nullif({column}, '')::{kind} as {column}"


def _measured(
    database: Connection, context: CheckContext, figures: list[Figure], index: int, claim: Claim
) -> list[dict[str, object]]:
    if wanted := claim.figure:
        found = [figure for figure in figures if (figure.name, figure.slice) == (wanted.name, wanted.slice)]
        splits = [wanted.split]
        if not wanted.split and len(context.splits) == 1:
            splits += context.splits  # With one split, there is no need to name it.
        return [{"measured": figure.value} for figure in found if figure.split in splits]
    key, table = f"claims[{index}]", f"_claim_{index}"
    select_into(database, table, str(claim.sql), key, "claims", context.options(TimeLimitOptions).seconds)
    rows = database.table(table).limit(MAX_ROWS + 1).to_arrow_table()
    rows = rows.rename_columns(["measured"] if rows.num_columns == 1 else [name.lower() for name in rows.column_names])
    stated = (claim.value, claim.at_most, claim.at_least)
    has_value = "published" in rows.column_names or any(value is not None for value in stated)
    if "measured" not in rows.column_names or not has_value:
        raise ContractError(
            f"{key}: it selects {listed(rows.column_names)}. "
            "Select `measured`, and `published` if the claim has no value."
        )
    if len(rows) > MAX_ROWS:
        raise ContractError(f"{key}: it selects more than {MAX_ROWS:,} rows, and each is a claim. Add them up in SQL.")
    selected: list[dict[str, object]] = rows.to_pylist()
    return selected


def _results(context: CheckContext, claim: Claim, rows: list[dict[str, object]]) -> Iterator[ClaimResult]:
    bounds = [f"{sign}{bound}" for sign, bound in (("≥", claim.at_least), ("≤", claim.at_most)) if bound is not None]
    stated = bounds or ([] if claim.value is None else [claim.value])
    private = (name for name in context.splits if context.contract.is_private(name))
    private_split = next((name for name in private if not claim.figure or claim.figure.split == name), None)
    comparable = [row for row in rows if stated or row["published"] is not None]
    # A claim with no row still gets a result, in which nothing was measured.
    for row in comparable or [{}]:
        published = stated if row.get("published") is None else [str(row["published"])]
        measured = row.get("measured")
        measured = None if isinstance(measured, float) and not math.isfinite(measured) else measured
        outcomes = [against(each, measured, claim.scale) for each in published] or ["differs"]
        yield ClaimResult(
            says=claim.says,
            where=claim.where,
            item=None if row.get("item") is None else str(row["item"]),
            published=" and ".join(published) or "nothing",
            measured=None if measured is None else _shown(measured, claim.scale),
            outcome="differs" if "differs" in outcomes else outcomes[0],
            severity=claim.severity,
            private_split=private_split,
        )


def _shown(measured: object, scale: float) -> str:
    """Return the measured value as text, on the published value's scale."""
    if (isinstance(measured, str) and scale == 1) or (value := number(measured)) is None:
        return str(measured)[:500]
    scaled = float(value) / scale
    if scaled.is_integer():
        return f"{scaled:.0f}"
    return f"{scaled:.4f}" if abs(scaled) >= 0.01 else f"{scaled:.3g}"


@SpecFactory
def claim_values(contract: Contract) -> Iterator[MeasureSpec]:
    results = {"figures": EVERY_FIGURE, "findings": EVERY_CHECK}
    yield MeasureSpec(
        name="claim values",
        group=GROUP,
        function=measure_claims,
        scope="once",
        applies=has_key("claims"),
        parent_check="claims",
        costly=True,
        provides="claims",
        optional=tuple(name for word, name in results.items() if any(_reads(claim, word) for claim in contract.claims)),
        uses=("claims", "tables", "source"),
    )
