"""The findings of the check `language`: rows in another language, but for those that the data says are."""

import re
from collections.abc import Sequence

import pyarrow as pa

from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.specs import SkipError
from corpus_audit.engine.splits import Split
from corpus_audit.store.database import identifier, literal
from corpus_audit.tasks.languages.expected import Expected, TextColumn, script_numbers
from corpus_audit.tasks.languages.survey import survey
from corpus_audit.text.dialects.tags import variety_of
from corpus_audit.text.language_codes import ARABIC, UNKNOWN, are_close, language_name, named_language
from corpus_audit.text.scripts import SCRIPTS

_LANGUAGE_COLUMN = re.compile(r"(?<![a-z])(lang(uage)?s?|locale|direction|lp)(?![a-z])|^lang", re.IGNORECASE)


def foreign_rows(context: CheckContext, split: Split) -> Query:
    """A query for the rows whose text or reference is in another language or script than its column's."""
    _, foreign, expected = survey(context, split)
    if not any(each.language for each in expected.values()):
        raise SkipError("no column has one language in 80% of its rows, and the contract names none")
    if not len(foreign):
        return context.findings_from_rows([])
    by_name = {column.name: column for column in expected}
    tags = [f"stored.{identifier(name)}" for name in split.record.columns if _LANGUAGE_COLUMN.search(name)]
    cells = " ".join(f"when {literal(name)} then {name}" for name in by_name)
    context.database.register("foreign_cells", foreign)
    context.database.execute(
        f"""
        create or replace temp view foreign_rows as
        select seq, column_name, language, script, file, concat_ws(chr(31), dialect, language_tags) as row_tags,
               case column_name {cells} end as cell, text
        from ({split.role_query({"language_tags": f"concat_ws(chr(31), '', {', '.join([*tags, 'null'])})"})})
        join foreign_cells using (seq)
        """
    )
    kinds = context.database.sql("select distinct column_name, language, script, file, row_tags from foreign_rows")
    faults = []
    for kind in kinds.to_arrow_table().to_pylist():
        column = by_name[kind["column_name"]]
        language, script, own = kind["language"], kind["script"], expected[column]
        announced = _announced(column, own, kind["row_tags"].split("\x1f"), f"{split.name} {kind['file']}")
        if own.is_ordered or not any(_fits(language, script, other) for other in announced):
            others = [each for other, each in expected.items() if other.role != column.role and each.language]
            is_the_others = any(_fits(language, script, str(each.language)) for each in others)
            reason = f"{column.title} is in {_described(language, script, own)}, not {language_name(str(own.language))}"
            faults.append(kind | {"reason": reason, "marked_in": column.marked_in, "is_the_others": is_the_others})
    if not faults:
        return context.findings_from_rows([])
    context.database.register("language_faults", pa.Table.from_pylist(faults))
    return query(
        """
        select seq, marked_in, if(marked_in = 'value', cell, null) as value, 0 as span_start, length(cell) as span_end,
               case when count(*) filter (is_the_others) over same_row > 1 then 'the sides are swapped: '
                    when column_name <> 'text' and cell = text and is_the_others then 'it was left untranslated: '
                    else '' end || reason as reason
        from foreign_rows join language_faults using (column_name, language, script, file, row_tags)
        -- An answer that is quoted from its text is in whatever language the text has there.
        where column_name like 'text%' or cell = text or not contains(coalesce(text, ''), cell)
        window same_row as (partition by seq)
        qualify row_number() over (partition by seq order by column_name) = 1
        """
    )


def _announced(column: TextColumn, expected: Expected, tags: Sequence[str], place: str) -> list[str]:
    """The languages that a row's tags, or the names of its split and file, give this column."""
    announced = []
    for tag in tags:
        named = _languages_in(tag, expected)
        if len(named) == 2 and not re.fullmatch(r"[a-z]{2,3}[-_][A-Z]{2}", tag):
            named = named[:1] if column.role == "text" else named[1:]
        announced += named
    # A file that is named for both sides, as in test.en-ar.csv, does not say which is which.
    in_place = _languages_in(place, expected)
    return announced if expected.language in in_place else announced + in_place


def _languages_in(name: str, expected: Expected) -> list[str]:
    """The languages that the words of a name stand for. Beside Arabic, MSA is no Malay and SD no Sindhi."""
    words = re.findall(r"[^\W\d_]+", name)
    named = [ARABIC if expected.language == ARABIC and variety_of(word) else named_language(word) for word in words]
    return [language for language in named if language]


def _fits(language: str, script: int, announced: str) -> bool:
    if language == UNKNOWN:
        return script in script_numbers(announced)
    return are_close(language, announced)


def _described(language: str, script: int, expected: Expected) -> str:
    if language == ARABIC == expected.language:
        return "Arabizi"
    if language in (UNKNOWN, expected.language):
        return f"the {SCRIPTS[script]} script"
    return language_name(language)
