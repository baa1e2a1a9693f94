"""Text that was damaged on its way through an editor, a spreadsheet or a wrong encoding."""

from collections.abc import Iterator

from corpus_audit.checks.contents import GROUP
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.prose import ProseColumn, prose_columns
from corpus_audit.engine.specs import check
from corpus_audit.engine.splits import SCOPE_COLUMNS, Split
from corpus_audit.store.database import literal
from corpus_audit.text.damage import CONTEXT_LETTERS, IN_ANY_CELL, ROUNDED_ID, SHOWN_DATE, WORKBOOK_DATE, Damage

_ID_ROLES = ("id", "group")
_DATED_ROLES = ("text", "reference", "label", "choices", "chosen", "rejected")
_MAY_BE_BAD = ("output", "rejected")
_ASKS_FOR_A_DATE = (
    r"(?i)\b(?:when|date|what (?:day|time)|which day|birthday|deadline)\b|متى|تاريخ|موعد|[أا]ي (?:يوم|ساعة)"
)
_HEADED_ROLES = ("id", "reference", "label")
_HEADER_WORDS = "its own name: the header is repeated, as when files are joined"
_DATE_WORDS = "a date or time, which a spreadsheet makes of the likes of 1/2, 3-5 or 2:1"


@check(
    group=GROUP,
    title="Damaged text",
    severity="warn",
    fail_share=10,
    problem="with damaged text",
    remedy="Export the rows again from where they were written, as UTF-8, with ids and texts typed as text.",
)
def text_hygiene(context: CheckContext, split: Split) -> Query:
    """No mapped column holds mojibake, U+FFFD, control characters, Arabic presentation forms, a spreadsheet's error
    such as #NAME?, a text that a spreadsheet turned into a date, or an id rounded to the likes of 1.22E+18, and no
    row is the header again. A few presentation forms, as people type them, only ever warn.
    """
    found = []
    for index, column in enumerate(_columns(split)):
        kinds = _kinds(split, column)
        any_damage = literal("|".join(kind.pattern for kind in kinds))
        damaged = f"from ({column.cells(split, 'text_0')}) where regexp_matches(cell, {any_damage})"
        table = context.shared_table(f"damaged_{split.position}_{index}", damaged)
        if context.fetch(f"from {table} limit 1"):
            found += [_findings(table, split, column, kind) for kind in kinds]
    if not found:
        return context.findings_from_rows([])
    numbered = " union all ".join(f"select *, {place} as place from ({sql})" for place, sql in enumerate(found))
    return query(
        f"""
        select seq, reason, warn_only, unnest(mark) from (
            select seq, string_agg(reason, '; ' order by place) as reason, bool_and(warn_only) as warn_only,
                   arg_min(struct_pack(value, marked_in, span_start, span_end), (warn_only, place)) as mark
            from (select distinct on (seq, place) * from ({numbered}) order by seq, place, warn_only, value)
            group by seq
        )
        """
    )


def _columns(split: Split) -> Iterator[ProseColumn]:
    roles = split.contract.roles()
    for index, name in enumerate(roles.get("id", [])):
        yield ProseColumn(name, "id", f"id_{index}")
    yield from prose_columns(split)
    cells = SCOPE_COLUMNS | {"tags": "array_to_string(tags, ' ')", "votes": "unnest(votes)", "score": "score_cell"}
    if roles.get("tokens") != roles["text"]:
        cells["tokens"] = "array_to_string(tokens, ' ')"
    for role, cell in cells.items():
        if split.has(role):
            yield ProseColumn(", ".join(roles[role]), role, cell)


def _kinds(split: Split, column: ProseColumn) -> list[Damage]:
    kinds = list(IN_ANY_CELL)
    if column.role in _ID_ROLES:
        kinds.append(ROUNDED_ID)
    if column.role in _DATED_ROLES:
        is_workbook = any(file.sheet for file in split.record.files)
        kinds.append(Damage(_DATE_WORDS, f"{SHOWN_DATE}|{WORKBOOK_DATE}" if is_workbook else SHOWN_DATE))
    if column.role in _HEADED_ROLES:
        kinds.append(Damage(_HEADER_WORDS, _heading(column.name)))
    return kinds


def _heading(name: str) -> str:
    """Return a pattern for a cell that is a column's name. The first of a joined file may keep its byte order mark."""
    spelt = "".join(rf"\x{{{ord(letter):x}}}" for letter in name)
    return rf"^\x{{feff}}?{spelt}$"


def _findings(table: str, split: Split, column: ProseColumn, kind: Damage) -> str:
    """Return a query for the cells of the table that have this kind of damage, each with the damage marked."""
    cells = f"from {table} where regexp_matches(cell, {literal(kind.pattern)})"
    if kind.words == _DATE_WORDS:
        # Dates are what was meant in a column that mostly holds them, and in the answer to a question about one.
        cells = f"from ({cells} qualify 2 * count(distinct seq) over () <= {split.record.rows})"
        cells += f" where not regexp_matches(coalesce(text_0, ''), {literal(_ASKS_FOR_A_DATE)})"
    if kind.words == _HEADER_WORDS:
        cells += f" and regexp_matches(text_0, {literal(_heading(split.contract.roles()['text'][0]))})"
    reason = literal(f"'{column.name}' holds {kind.words}")
    if not kind.pattern.startswith("^"):
        # Most of these cannot be seen, so the first is named.
        reason += " || printf(' (U+%04X at character %d)', unicode(damage), span_start + 1)"
    warn_only = str(column.role in _MAY_BE_BAD)
    if kind.failing:
        warn_only += f" or not regexp_matches(cell, {literal(kind.failing)})"
    return f"""
        select seq, {reason} as reason, {warn_only} as warn_only, cell as value, '{column.marked_in}' as marked_in,
               span_start, span_start + length(damage) as span_end
        from (
            select *, regexp_extract(cell, {literal(kind.pattern)}) as matched,
                   trim(matched, '{CONTEXT_LETTERS if kind.pattern[0] != "^" else ""}') as damage,
                   strpos(cell, matched) + strpos(matched, damage) - 2 as span_start
            from ({cells})
        )
    """
