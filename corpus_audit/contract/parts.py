"""The keys of a contract that name files and say how to read them."""

import codecs
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from corpus_audit.contract.sections import Name, Names, Section, Value, Values, as_list

Format = Literal["csv", "tsv", "jsonl", "json", "parquet", "arrow", "xlsx"]


def _known_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError(f"'{name}' is not a known encoding. Try utf-8, utf-16 or cp1256") from None
    return codecs.lookup(name).name


class Files(Section):
    """Some files, and how to read them."""

    files: Names = []
    """Files or globs, relative to the source for a split, else to the contract."""
    lines: dict[Name, Name] = {}
    """Line-aligned text files, as column: file. Every line is a row."""
    format: Format | None = None
    """The format, where the file's extension does not give it."""
    encoding: Annotated[str, AfterValidator(_known_encoding)] = "utf-8"
    """The encoding of a text file. It is never guessed."""
    delimiter: Annotated[str, Field(pattern=r"^[\t -!#-~]$")] | None = None
    """What separates the cells of a CSV file. By default it is taken from the header."""
    header: Annotated[list[Name], Field(min_length=1)] | None = None
    """The column names of a file that has no header."""
    sheet: Value | None = None
    """The sheet of a workbook. The default is the first."""
    field: Name | None = None
    """The key under which a JSON document holds its rows, where it has several lists."""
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


class Part(Files):
    """Some files of a split."""

    blind: bool = False
    """The gold answers are withheld."""
    source: Name | None = None
    """Another folder, zip or Hub repo to take these files from. `--source` leaves it alone."""
    private: bool | None = None
    """Keep the rows out of what is passed on. The default is true for a part with its own source."""


Parts = Annotated[
    list[Part], BeforeValidator(as_list, json_schema_input_type=str | Part | list[str | Part]), Field(min_length=1)
]
