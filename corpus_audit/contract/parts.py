"""The keys of a contract that name files and say how to read them."""

import codecs
import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from corpus_audit.contract.sections import Name, Names, Section, Value, Values, as_list

Format = Literal["csv", "tsv", "jsonl", "json", "parquet", "arrow", "xlsx", "conll", "conllu", "txt", "tmx", "xliff"]
PLACEHOLDER = re.compile(r"\{([^\W\d][\w -]*)\}")
"""A name in braces in a file pattern. It matches as * does, and becomes a column."""


def _known_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError(f"'{name}' is not a known encoding. Try utf-8, utf-16 or cp1256") from None
    return codecs.lookup(name).name


class _Readable(Section):
    """The keys that say how a file is read."""

    files: Names = []
    """Files or globs, relative to the source for a split, else to the contract. A {name} becomes a column."""
    format: Format | None = None
    """The format, where the file's extension does not give it."""
    encoding: Annotated[str, AfterValidator(_known_encoding)] = "utf-8"
    """The encoding of a text file. It is never guessed."""
    delimiter: Annotated[str, Field(pattern=r"^[\t -!#-~]$")] | None = None
    """What separates the cells of a CSV file. By default it is taken from the header."""
    header: Annotated[list[Name], Field(min_length=1)] | None = None
    """The column names of a file that has no header."""
    sheet: Value | None = None
    """The sheet of a workbook. The default is the first visible one that has any of the columns."""
    field: Name | None = None
    """The key under which a JSON document holds its rows, where it has several lists."""
    rename: dict[Name, Name] = {}
    """Columns to rename, as old: new. A file that has no such column is left as it is."""


class Files(_Readable):
    """Some files, and how to read them."""

    lines: dict[Name, Name] = {}
    """Line-aligned text files, as column: file. Every line is a row."""
    sentence_id: Names = []
    """In a table with a row for each token, the columns that tell its sentences apart. The others become lists."""
    unnest: Names = []
    """List columns. Each element becomes a row; several lists go in step."""
    where: dict[Name, Values] = {}
    """Keep only the rows with one of these values in each of these columns."""
    set: dict[Name, Value] = {}
    """Columns to add, with one value for every row."""

    @model_validator(mode="before")
    @classmethod
    def _from_a_file_name(cls, value: Any) -> Any:
        return {"files": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _has_files(self) -> Self:
        if bool(self.files) == bool(self.lines):
            raise ValueError("give either 'files' or 'lines'")
        return self

    @property
    def patterns(self) -> list[str]:
        return self.files or list(self.lines.values())


class Join(_Readable):
    """A second file, whose columns are added to the rows."""

    files: Annotated[Names, Field(min_length=1)]
    """Files or globs, relative to the source."""
    on: Names = []
    """The columns that pair a row with its partner. With none, rows are paired in their order."""

    def as_part(self) -> Part:
        return Part(**self.model_dump(exclude={"on"}))


class Part(Files):
    """Some files of a split."""

    join: Join | None = None
    """Add the columns of a second file. A row of either file that has no partner is a finding."""
    blind: bool = False
    """The gold answers are withheld."""
    source: Name | None = None
    """Another folder, zip or Hub repo to take these files from. `--source` leaves it alone."""
    private: bool | None = None
    """Keep the rows out of what is passed on. The default is true for a part with its own source."""

    @model_validator(mode="after")
    def _joins_tables(self) -> Self:
        if self.join and self.lines:
            raise ValueError("'join' goes with 'files'. Add a line-aligned file to 'lines' instead")
        return self

    @property
    def patterns(self) -> list[str]:
        return [*super().patterns, *(self.join.files if self.join else [])]


Parts = Annotated[
    list[Part], BeforeValidator(as_list, json_schema_input_type=str | Part | list[str | Part]), Field(min_length=1)
]
