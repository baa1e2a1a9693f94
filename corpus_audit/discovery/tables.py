"""Open each file that may be data, as one table or several."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from corpus_audit.contract.parts import Part
from corpus_audit.discovery.file_names import FileName
from corpus_audit.discovery.layouts import with_format, with_header, with_sentences
from corpus_audit.discovery.roles import Roles, infer_roles
from corpus_audit.discovery.samples import Sample
from corpus_audit.discovery.sampling import Sampler
from corpus_audit.errors import UnreadableError
from corpus_audit.readers.json_document import SeveralListsError
from corpus_audit.readers.workbook import sheet_names
from corpus_audit.sources.listing import format_of, suffix_of
from corpus_audit.sources.split_names import split_in

_OPENED_OF_A_RUN = 3
_LONG_RUN = 30
_OPENED_IN_A_FOLDER = 200
_MAX_OPENED = 5_000


@dataclass(frozen=True, eq=False)
class Table:
    """A file, a sheet, a list in a JSON document, or a set of line-aligned files."""

    name: FileName
    part: Part
    split: str | None
    peek: Sample = field(default_factory=lambda: Sample({}))
    error: UnreadableError | None = None
    is_opened: bool = True
    """Of a long run of numbered files only the first are opened. The others are taken to be like them."""

    @property
    def title(self) -> str:
        """The table's name in a note."""
        inner = self.part.sheet or self.part.field
        files = ", ".join(self.part.patterns[:2]) + (", …" if self.part.patterns[2:] else "")
        return f"{files} ({inner})" if inner else files

    @property
    def format(self) -> str | None:
        return "txt" if self.part.lines else self.part.format or format_of(self.part.files[0])

    @cached_property
    def roles(self) -> Roles:
        """The roles that the table's first rows suggest."""
        return infer_roles(self.peek)

    def has(self, columns: Sequence[str]) -> bool:
        return all(self.peek.get(name) or self.peek.get(name.partition(".")[0]) for name in columns)

    def with_settings(self, **settings: Any) -> Table:
        return replace(self, part=self.part.model_copy(update=settings))


def open_tables(
    files: Sequence[tuple[str, str | None]], sampler: Sampler, settings: Mapping[str, Mapping[str, Any]] | None = None
) -> list[Table]:
    """The tables in these files, each given with its split. `settings` says how a card has a file read."""
    runs = Counter(_run_of(name, split) for name, split in files)
    opened: Counter[object] = Counter()
    last: dict[object, list[Table]] = {}
    tables: list[Table] = []
    for name, split in files:
        run, folder = _run_of(name, split), (name.rpartition("/")[0], suffix_of(name), split)
        is_long_run = runs[run] > _LONG_RUN or "-of-" in name
        is_enough = (is_long_run and opened[run] >= _OPENED_OF_A_RUN) or opened[folder] >= _OPENED_IN_A_FOLDER
        if is_enough and format_of(name) != "xlsx":
            tables += [
                replace(table.with_settings(files=[name]), name=FileName(name), is_opened=False)
                for table in last.get(run, last[folder])
            ]
            continue
        opened.update([run, folder, None])
        if opened[None] > _MAX_OPENED:
            raise UnreadableError(
                f"More than {_MAX_OPENED:,} unlike files could be the data. Audit one folder, or write a contract."
            )
        try:
            found = list(_tables_in(name, split, sampler, (settings or {}).get(name)))
        except UnreadableError as error:
            found = [Table(FileName(name), Part(files=[name]), split, error=error)]
        last[run] = last[folder] = found
        tables += found
    return tables


def _run_of(name: str, split: str | None) -> tuple[str, str | None]:
    return re.sub(r"\d+", "", name), split


def _tables_in(name: str, split: str | None, sampler: Sampler, settings: Mapping[str, Any] | None) -> Iterator[Table]:
    part = Part(files=[name], **settings) if settings else with_format(name, sampler)
    if not part:
        return
    if format_of(name) == "xlsx" and len(sheets := sheet_names(sampler.request(name))) > 1:
        inner = [(sheet, part.model_copy(update={"sheet": sheet})) for sheet in sheets]
    else:
        try:
            yield _opened(FileName(name), part, split, sampler)
            return
        except SeveralListsError as several:
            inner = [(key, part.model_copy(update={"field": key})) for key in several.fields]
    for inner_name, inner_part in inner:
        full_name = FileName(f"{FileName(name).stem}-{inner_name.replace('/', ' ')}")
        yield _opened(full_name, inner_part, split or split_in(inner_name), sampler)


def _opened(name: FileName, part: Part, split: str | None, sampler: Sampler) -> Table:
    peek = sampler.peek(part)
    for adjusted in (with_header, with_sentences):
        if (changed := adjusted(part, peek)) != part:
            part, peek = changed, sampler.peek(changed)
    return Table(name, part, split, peek)
