"""Findings on a vendor's rows that would still give private data away.

The engine marks a finding as private by the splits of its row and its partner. These need the whole audit to be seen.
"""

from corpus_audit.engine.audit import Audit
from corpus_audit.engine.context import CheckContext
from corpus_audit.store.database import Connection

_WHOLE_TEXTS = ("text", "input", "reference", "value", "partner_text")


def mark_private_findings(context: CheckContext, table: str) -> None:
    """Set `private` on each finding of the table that quotes private data by any route."""
    if context.fetch(f"from {table} where private limit 1"):
        _mark_copies(context, table)
    if private := [name for name in context.splits if context.contract.is_private(name)]:
        _mark_lines_of_shared_files(context, table, private)
        _mark_suggestions(context, table, private)


def with_private_examples_marked(audit: Audit, database: Connection, table: str) -> Audit:
    """The audit, with each example private that the table has as private."""
    ids = [example.finding for check in audit.checks for example in check.examples]
    sql = f"select finding from {table} where private and finding in (select unnest($ids::varchar[]))"
    private = {finding for (finding,) in database.execute(sql, {"ids": ids}).fetchall()}
    checks = []
    for check in audit.checks:
        examples = [
            each.model_copy(update={"private": True}) if each.finding in private else each for each in check.examples
        ]
        checks.append(check.model_copy(update={"examples": examples}))
    return audit.model_copy(update={"checks": checks})


def _mark_copies(context: CheckContext, table: str) -> None:
    """A vendor's row may hold a private text, as leakage or contamination shows, and have other findings too."""
    context.database.execute(
        f"""
        create or replace temp table private_texts as
        select distinct quoted from (select unnest([text, partner_text]) as quoted from {table} where private)
        where trim(quoted) <> '';
        update {table} set private = true
        where {" or ".join(f"{name} in (from private_texts)" for name in _WHOLE_TEXTS)}
        """
    )


def _mark_lines_of_shared_files(context: CheckContext, table: str, private: list[str]) -> None:
    """Where a private split shares its file with others, a line that became no split's row may have been its own."""
    files = [file.name for name in private for file in context.splits[name].record.files]
    context.fetch(
        f"update {table} set private = true where list_contains($files, file) and line is not null and input is null",
        files=files,
    )


def _mark_suggestions(context: CheckContext, table: str, private: list[str]) -> None:
    """A model that has learnt from all splits may suggest a label or a dialect tag that only a private one has."""
    if not context.fetch(f"from {table} where suggestion is not null and not private limit 1"):
        return
    context.fetch(
        f"""
        update {table} set private = true
        where not list_contains($allowed::varchar[], suggestion) and suggestion in (
            select value from (select split, unnest(list_append(labels, dialect)) as value from rows)
            group by value having bool_and(list_contains($private, split))
        )
        """,
        private=private,
        allowed=[*context.contract.labels, *context.contract.dialects],
    )
