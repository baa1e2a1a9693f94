"""Where the files do not show how they are laid out, say so. An audit of a guess would blame the vendor for it."""

from collections.abc import Sequence

from corpus_audit.discovery.file_names import FileName, is_paperwork, is_worth_opening
from corpus_audit.discovery.proposals import Weight
from corpus_audit.discovery.sampling import Sampler
from corpus_audit.discovery.selection import is_named_for_the_source
from corpus_audit.discovery.tables import Table
from corpus_audit.errors import UnreadableError, listed
from corpus_audit.sources.listing import format_of, is_data, refuse_other_archives, suffix_of

_FAR_LARGER = 3
_MAX_COLUMNS_OF_ONE_ROW = 100
_MAX_LINE_FILES = 100
_FEWEST_LINES_AMONG_CODE = 200
_NAME_THEM = "Name the files in a contract, with `format: txt` if each line is a row."


def tables_with_rows(tables: Sequence[Table], names: Sequence[str]) -> list[Table]:
    """The tables that have rows, else those that have a header. With neither, the reason is raised."""
    found = [table for table in tables if table.peek.rows] or [table for table in tables if table.peek.columns]
    # A list of stop words that can be read is no stand-in for splits that cannot.
    if not any(table.split or table.roles.answers for table in found):
        are_plain = all(table.format == "txt" or not table.roles.of("text") for table in found)
        for table in tables:
            if table.error and (table.split or (are_plain and format_of(table.name.path))):
                raise table.error
    if not found:
        refuse_other_archives(names)
        raise UnreadableError(
            f"No rows were found. The files there are: {listed(names)}. Deliver CSV, TSV, JSON Lines, JSON, Parquet, "
            "a workbook, CoNLL or lines of text. An archive among them is audited by naming it. A loading script is "
            "never run."
        )
    return found


def refuse_a_word_list(main: Table, tables: Sequence[Table]) -> None:
    """Raises an error if the splits hold no text, as with tweets' ids, and the only words are a list beside them."""
    has_sentences = any(column.is_prose or not column.is_scalar for column in main.peek.columns.values())
    textless = [table for table in tables if table.split and table.peek.rows and not table.roles.of("text")]
    if textless and not main.split and not has_sentences:
        raise UnreadableError(
            f"No column of {textless[0].title} looks like text. Its columns are: "
            f"{listed(textless[0].peek.columns, 60)}. Deliver the texts too."
        )


def refuse_a_guess(
    main: Table, tables: Sequence[Table], opened: Sequence[Table], names: Sequence[str], sampler: Sampler
) -> None:
    """Raises an error if the tables that were chosen from those opened may well not be the data."""
    has_answers = bool(main.roles.answers) or any(table.part.set.get("label") for table in tables)
    unopened = [name for name in names if not (is_worth_opening(name) or is_paperwork(name))]
    # An object with a key for each row is read as one row with a column for each.
    if main.peek.rows == 1 and len(main.peek.columns) > _MAX_COLUMNS_OF_ONE_ROW:
        raise UnreadableError(
            f"{main.title} has one row of {len(main.peek.columns):,} columns. Deliver a list of rows."
        )
    if not main.split:
        size = sum(sampler.size(table.part) for table in tables if table.is_opened)
        _refuse_beside_an_archive(main, unopened, size * _FAR_LARGER if has_answers else size, sampler)
        if main.roles.weight <= Weight.GUESSED and not is_named_for_the_source(main, sampler):
            _refuse_beside_a_larger_table(main, [t for t in opened if t.is_opened], size * _FAR_LARGER, sampler)
    if main.format == "txt" and not has_answers:
        _refuse_doubtful_lines(main, tables, is_among_code=bool(unopened))


def _refuse_beside_an_archive(main: Table, unopened: Sequence[str], size: int, sampler: Sampler) -> None:
    sizes = {
        name: sampler.listing.fetch(name).stat().st_size
        for name in unopened
        if (is_data(name) or suffix_of(name) in (".rar", ".7z")) and not FileName(name).is_side_file
    }
    if larger := [name for name in sizes if sizes[name] > size]:
        raise UnreadableError(
            f"The data may be in {listed(larger, 5, quote='')}, which is not opened, rather than in {main.title}. "
            "Give the file to audit, or unpack it first."
        )


def _refuse_beside_a_larger_table(main: Table, opened: Sequence[Table], size: int, sampler: Sampler) -> None:
    larger = [
        table.title
        for table in opened
        if table.part.files != main.part.files
        and not table.name.is_side_file
        and table.format != "txt"
        and (table.error or any(column.is_prose for column in table.peek.columns.values()))
        and sampler.size(table.part) > size
    ]
    if larger:
        raise UnreadableError(
            f"The data may be in {main.title}, or in the far larger {listed(larger, 5, quote='')}.",
            "Choose with --config and its folder or file.",
        )


def _refuse_doubtful_lines(main: Table, tables: Sequence[Table], is_among_code: bool) -> None:
    most_lines = max(table.peek.rows for table in tables)
    if len(tables) > _MAX_LINE_FILES and most_lines < 100:
        raise UnreadableError(
            f"The {len(tables):,} text files, such as {main.title}, have a few lines each, and no answers. {_NAME_THEM}"
        )
    [lines, *_] = main.peek.columns.values()
    if main.peek.rows >= 20 and lines.filled_share < 0.9:
        raise UnreadableError(f"Empty lines divide {main.title} into blocks, whose layout is not known. {_NAME_THEM}")
    for separator in ("####", "|||", ":::", "__label__"):
        if sum(separator in line for line in lines.filled) > 0.9 * len(lines.filled):
            raise UnreadableError(
                f"The lines of {main.title} have fields that '{separator}' sets off, and no reader takes that layout. "
                "Deliver a table with a column for each field."
            )
    is_slight = main.name.is_side_file or most_lines < _FEWEST_LINES_AMONG_CODE or not lines.is_prose
    if is_among_code and not main.split and is_slight:
        raise UnreadableError(f"No file looks like a data set. The likeliest is {main.title}. {_NAME_THEM}")
