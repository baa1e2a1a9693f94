"""Rows of the delivered files that no split takes."""

from collections.abc import Iterator

import pyarrow as pa

from corpus_audit.checks.delivery import GROUP
from corpus_audit.checks.delivery.divided_files import left_by_where
from corpus_audit.checks.delivery.further_tables import further_tables
from corpus_audit.checks.delivery.joined_files import without_partners
from corpus_audit.checks.delivery.readings import LeftOut, readings_of
from corpus_audit.engine.context import CheckContext, Query
from corpus_audit.engine.specs import check, measure
from corpus_audit.store.results import Unaudited


@check(
    group=GROUP,
    title="Rows that no split takes",
    scope="all",
    uses=("source",),
    problem="that no split takes, or with no partner",
    remedy="Give each row the name of its split and a partner in the other file, and keep a file's rows on one sheet.",
    advice="Add a value to a split's `where`, or name each `sheet` that is to be audited.",
)
def stray_rows(context: CheckContext) -> Query:
    """No row is left out of a file that the splits divide among them, no further sheet has the header of the one that
    is read, and each row of two joined files has a partner. Rows that a filter leaves out are only counted.
    """
    findings = [piece for piece in _left_out(context) if isinstance(piece, pa.Table)]
    return context.findings_from_rows(pa.concat_tables(findings, promote_options="default") if findings else [])


@measure(group=GROUP, parent_check="stray_rows", scope="all", uses=("source",))
def unaudited_rows(context: CheckContext) -> Iterator[Unaudited]:
    """Yield the sheets and rows that were not audited, of the files that were."""
    return (piece for piece in _left_out(context) if isinstance(piece, Unaudited))


def _left_out(context: CheckContext) -> list[LeftOut]:
    def find() -> list[LeftOut]:
        readings = readings_of(context)
        delivered = [reading for reading in readings if not reading.part.source]
        found = [*left_by_where(context, delivered), *further_tables(delivered), *without_partners(context, readings)]
        # Asking for the files once more proves that none changed while it was read again.
        readings_of(context)
        return found

    return context.memoize("left_out", find)
