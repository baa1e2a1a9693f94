"""The findings that report.html carries for its script, within limits that keep the page quick."""

from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from pydantic_core import to_json

from corpus_audit.contract.schema import Contract
from corpus_audit.engine.audit import Audit
from corpus_audit.report.findings_file import ReportedFindings, share_of_each
from corpus_audit.report.wording import results_by_check

MAX_FINDINGS = 50_000
_MAX_CHARACTERS = 15_000_000
_CUTS = (20_000, 2_000, 400, 100)
"""The lengths that texts may be cut to. The longest that keeps them within `_MAX_CHARACTERS` is used."""
_MAX_ALLOWED_VALUES = 30
_AS_THEY_ARE = """
    finding, check_name as "check", state, private, split, file, sheet, unit, line, marked_in,
    partner_split, partner_file, partner_sheet, partner_unit, partner_line
"""
_SHORT_TEXTS = ("id", "dialect", "label", "partner_label", "reason", "suggestion")


class PageData(NamedTuple):
    json: bytes
    """Safe inside a script element."""
    total: int
    held: int
    cut_at: int | None
    """The length that texts were cut to, if any was."""


def page_data(audit: Audit, contract: Contract, findings: ReportedFindings) -> PageData:
    """Past `MAX_FINDINGS`, each result keeps its first findings, so that a large one cannot crowd out a small one."""
    counts = findings.database.sql(f"select count(*) from {findings.table} group by result_no").fetchall()
    sizes = [size for (size,) in counts]
    held = f"""(
        select *, if(marked_in in ('reference', 'output'), input, reference) as other_side
        from {findings.table} where finding_no < {share_of_each(sizes, MAX_FINDINGS)}
    )"""
    cut, is_any_cut = _text_length(findings, held)
    rows = _rows(audit, findings, held, cut)
    allowed = {"labels": contract.labels, "dialect_tags": list(contract.dialects), "tag_sequences": contract.tags}
    data = {
        "size": len(rows),
        "marksNew": findings.has_earlier,
        "checks": [
            {"name": name, "title": title, "allowed": _shortened(allowed.get(name, []))}
            for name, title in {check.name: check.title for check in audit.checks}.items()
        ],
        "waivers": [[waiver.finding, f"{waiver.reason[:400]} ({waiver.date})"] for waiver in audit.waivers],
        "columns": {name: _packed(rows[name]) for name in rows.column_names},
    }
    return PageData(to_json(data).replace(b"<", rb"\u003c"), sum(sizes), len(rows), cut if is_any_cut else None)


def _text_length(findings: ReportedFindings, held: str) -> tuple[int, bool]:
    """The length to cut texts to, and whether any is longer."""
    totals = ", ".join(f"coalesce(sum(least(size, {cut})), 0)" for cut in _CUTS)
    [(longest, *characters)] = findings.database.sql(
        f"""
        select coalesce(max(size), 0), {totals}
        from (
            select unnest([length(text), length(value), length(partner_text), length(other_side)]) as size from {held}
        )
        where size is not null
        """
    ).fetchall()
    cut = next((cut for cut, total in zip(_CUTS, characters, strict=True) if total <= _MAX_CHARACTERS), _CUTS[-1])
    return cut, longest > cut


def _rows(audit: Audit, findings: ReportedFindings, held: str, cut: int) -> pa.Table:
    """The findings, the worst first. A text that is too long keeps the part around its span."""
    short_texts = ", ".join(f"part({name}, 0, 400) as {name}" for name in _SHORT_TEXTS)
    findings.database.execute(
        """
        create or replace temp macro part(text, skipped, size) as
            if(skipped > 0, '…', '') || substr(text, skipped + 1, size) || if(length(text) > skipped + size, '…', '')
        """
    )
    return findings.database.sql(
        f"""
        with windows as (
            select *, coalesce(marked_in = 'value', false) as is_in_value,
                   if(length(if(is_in_value, value, text)) > $cut, greatest(span_start - $cut // 4, 0), 0) as skipped,
                   greatest(skipped - 1, 0) as shift,
                   list_contains($failing::varchar[][], [check_name, split])
                       or list_contains($failing::varchar[][], [check_name, null]) as is_failing
            from {held}
        )
        select {_AS_THEY_ARE}, {short_texts}, if(is_failing and warn_only is not true, 'fail', 'warn') as status,
               part(text, if(is_in_value, 0, skipped), $cut) as text,
               part(value, if(is_in_value, skipped, 0), $cut) as value,
               part(partner_text, 0, $cut) as partner_text, part(other_side, 0, $cut) as other_side,
               span_start - shift as span_start, span_end - shift as span_end, true_start - shift as true_start
        from windows order by waived, status, list_position($worst_first::varchar[], check_name), result_no, finding_no
        """,
        params={
            "cut": cut,
            "failing": [[check.name, check.split] for check in audit.checks if check.status == "fail"],
            "worst_first": list(results_by_check(audit)),
        },
    ).to_arrow_table()


def _packed(column: pa.ChunkedArray) -> dict[str, list[object]]:
    """A column as its distinct values and, where it has several, the number of each row's value."""
    encoded = pc.dictionary_encode(column.combine_chunks(), null_encoding="encode")
    values = encoded.dictionary.to_pylist()
    return {"values": values, "codes": encoded.indices.to_numpy().tolist() if len(values) > 1 else []}


def _shortened(values: list[str]) -> list[str]:
    if len(values) <= _MAX_ALLOWED_VALUES:
        return values
    return [*values[:_MAX_ALLOWED_VALUES], f"and {len(values) - _MAX_ALLOWED_VALUES:,} more"]
