"""Give a table's columns the names that they have in the main table."""

from dataclasses import replace

from corpus_audit.discovery import vocabulary
from corpus_audit.discovery.columns import Column
from corpus_audit.discovery.recognisers.dialects import dialect_columns
from corpus_audit.discovery.tables import Table


def renamed_like(table: Table, main: Table) -> Table:
    """The table with a `rename`, or a `header`, for each mapped column of the main table that it calls otherwise."""
    if table is main or table.part.lines or not table.peek.rows:
        return table
    # One cell of a wide row may happen to be a word such as "translation".
    has_names = len(table.peek.named(vocabulary.ALL)) * 3 > len(table.peek.columns)
    is_like_a_row = len(table.peek.columns) == len(main.peek.columns) and not has_names
    if _is_unnamed(table) or (_is_unnamed(main) and is_like_a_row and table.format == main.format):
        return _with_header_of(table, main)
    if len(table.roles.of("text")) != len(main.roles.of("text")) and not table.has(main.roles.of("text")):
        return table
    spare = [column for column in table.peek.columns.values() if not main.peek.get(column.name)]
    dialects = [column.name for column in dialect_columns(main.peek)[:1]]
    names: dict[str, str] = {}
    for role, columns in [*main.roles.columns.items(), ("dialect", dialects)]:
        for wanted in (main.peek.columns.get(name) for name in columns):
            if wanted and not table.has([wanted.name]) and wanted.name not in names.values():
                fitting = [c for c in spare if c.name not in names and _stands_for(c, wanted, role, table, main)]
                names |= {column.name: wanted.name for column in fitting[:1]}
    return replace(table.with_settings(rename=names), peek=table.peek.renamed(names)) if names else table


def _is_unnamed(table: Table) -> bool:
    return bool(table.part.header) and next(iter(table.peek.columns)).startswith(vocabulary.UNNAMED)


def _stands_for(column: Column, wanted: Column, role: str, table: Table, main: Table) -> bool:
    """Whether a column has the same kind of cells as the wanted one, and its values, its role or a word of its name."""
    if not column.filled or column.is_scalar != wanted.is_scalar:
        return False
    if role == "choices" and not table.roles.of("choices"):
        return False
    has_the_role = column.name in table.roles.of(role)
    shares_a_word = bool(vocabulary.words_of(column.name) & vocabulary.words_of(wanted.name))
    if wanted.is_categorical:
        has_the_values = column.share(wanted.values.__contains__) >= 0.8
        is_a_label = column.plain_name in vocabulary.SURE_LABEL and role == "label"
        describes_the_row = bool(vocabulary.words_of(column.name) & vocabulary.NO_ANSWER_WORDS) and role != "dialect"
        return is_a_label or (has_the_values and not describes_the_row)
    has_the_place = list(table.peek.columns).index(column.name) == list(main.peek.columns).index(wanted.name)
    is_alike = column.has_words == wanted.has_words and column.is_arabic == wanted.is_arabic
    return is_alike and (has_the_role or shares_a_word or (has_the_place and column.is_prose))


def _with_header_of(table: Table, main: Table) -> Table:
    """With as many columns as the main table it has that header. With fewer, the texts are paired."""
    own = list(table.peek.columns)
    if len(own) == len(main.peek.columns):
        names = dict(zip(own, main.peek.columns, strict=True))
    elif len(texts := [name for name, c in table.peek.columns.items() if c.is_prose]) <= len(main.roles.used):
        wanted = [name for name, column in main.peek.columns.items() if column.is_prose]
        names = {name: f"extra_{name}" for name in own} | dict(zip(texts, wanted, strict=False))
        if len(own) == len(main.peek.columns) - 1 and texts == wanted:
            names = dict(zip(own, main.peek.columns, strict=False))
    else:
        return table
    return replace(table.with_settings(header=list(names.values())), peek=table.peek.renamed(names))
