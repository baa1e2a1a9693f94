"""WMT's rating files: a line for each error, marked <v>…</v> in its own copy of the text, merged into one row."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from corpus_audit.contract.schema import Contract
from corpus_audit.contract.spans import INLINE_COLUMN
from corpus_audit.contract.taxonomy import NO_ERRORS
from corpus_audit.readers.naming import TYPED
from corpus_audit.readers.typed.columns import RowParser, Typing
from corpus_audit.readers.writing import row_files, write_rows
from corpus_audit.store.database import THREADS, Connection, identifier, parquet
from corpus_audit.store.records import SplitRecord

if TYPE_CHECKING:
    from corpus_audit.text.inline_marks import MarkedTexts

Array = NDArray[Any]
_SAYS_NONE = re.compile(rf"\W*({'|'.join(NO_ERRORS).replace(' ', '[ _-]?')})\W*", re.IGNORECASE | re.ASCII)
_FLAWS = pa.array([None, "continues", "unbalanced"])
_FIELDS = ("first", "last", "text", "category", "severity", "file", "line", "flaw")


def merge_lines(
    contract: Contract, record: SplitRecord, folder: Path, database: Connection, typing: Typing
) -> SplitRecord:
    """Rewrite a split that was read line by line, with its typed columns, and return its new record.

    A row is the first of its lines that is no attention check, and has the spans of them all.
    """
    paths = row_files(folder)
    merger = _Merger(contract, record, typing, database)
    with ThreadPoolExecutor(THREADS) as pool:
        spans, end_spaces = zip(*pool.map(merger.find_spans, paths), strict=True)
        merger.group(paths, pa.concat_tables(spans), np.concatenate(end_spaces))
        sizes = list(pool.map(merger.rewrite, paths))
    files = [
        file.model_copy(update={"rows": int(size), "columns": [*file.columns, INLINE_COLUMN]})
        for file, size in zip(record.files, np.sum(sizes, axis=0), strict=True)
    ]
    changed = {
        "rows": sum(file.rows for file in files),
        "files": files,
        "columns": [*record.columns, INLINE_COLUMN],
        "stored_as": record.stored_as | {INLINE_COLUMN: INLINE_COLUMN},
        "typed": sorted(merger.parser.names),
    }
    return record.model_copy(update=changed)


class _Merger:
    """The three steps of a merge: find each file's spans, group all the lines into rows, and rewrite each file."""

    def __init__(self, contract: Contract, record: SplitRecord, typing: Typing, database: Connection) -> None:
        assert contract.spans
        self._record, self._database, self._roles = record, database, contract.roles()
        self._kind_columns = (contract.spans.category, contract.spans.severity)
        [self._over] = self._roles["over"]
        self._marked_columns = list(dict.fromkeys([self._over, *self._roles["text"]]))
        self._parsing = Lock()
        self.parser = RowParser(typing, record.stored_as, database)

    def find_spans(self, path: Path) -> tuple[pa.Table, Array]:
        """Return the spans of one stored file, each with its line's `_row`, and the spaces that end each copy."""
        wanted = [self._record.stored_as.get(name, "") for name in (*self._marked_columns, *self._kind_columns)]
        lines = pq.ParquetFile(path).read([*wanted, "_row", "_file", "_line"], use_threads=False)
        over, *others = (self._marked(lines, column) for column in self._marked_columns)
        is_unbalanced = ~np.logical_and.reduce([each.is_balanced for each in (over, *others)])
        kinds = [pc.dictionary_encode(self._trimmed(lines, column)) for column in self._kind_columns]
        is_error = np.logical_and.reduce([_is_not_none(kind) for kind in kinds])
        is_named = np.logical_or.reduce([kind.is_valid().to_numpy(zero_copy_only=False) for kind in kinds])

        # An error whose line marks nothing still counts, as a span of no characters.
        has_marks = np.bincount(over.marks["index"].to_numpy(), minlength=len(lines)) > 0
        unmarked = np.flatnonzero((is_named | is_unbalanced) & ~has_marks)
        nowhere = np.zeros(len(unmarked), np.int32)
        empty = pa.table([unmarked, nowhere, nowhere, pa.nulls(len(unmarked), pa.string())], schema=over.marks.schema)
        marks = pa.concat_tables([over.marks, empty])
        marks = marks.filter(is_error[marks["index"].to_numpy()])
        index = marks["index"].to_numpy()
        continues = np.diff(index, prepend=-1) == 0
        spans = {
            **{name: marks[name] for name in ("first", "last")},
            "text": pc.if_else(pc.equal(marks["text"], ""), None, marks["text"]),
            **{name: kind.take(index) for name, kind in zip(("category", "severity"), kinds, strict=True)},
            "file": pc.dictionary_encode(lines["_file"]).take(index),
            "line": lines["_line"].take(index),
            "flaw": np.where(is_unbalanced[index], 2, continues).astype(np.int8),
            "_row": lines["_row"].take(index),
        }
        return pa.table(spans), over.end_spaces

    def group(self, paths: list[Path], spans: pa.Table, end_spaces: Array) -> None:
        """Find the line that stands for each row, and put the spans in the order of the rows."""
        texts = [f"replace(replace({self._cell(column)}, '<v>', ''), '</v>', '')" for column in self._roles["text"]]
        key = [
            f"coalesce(nullif({self._cell(column)}, ''), {texts[0]})" for column in self._roles.get("id", [])
        ] or texts
        key += [self._cell(column) for role in ("system", "rater", "dialect") for column in self._roles.get(role, [])]
        is_check = " or ".join(f"coalesce({self._cell(column)} ilike '%hotw%', false)" for column in self._kind_columns)
        lines = self._database.sql(f"select hash({', '.join(key)}), {is_check} from {parquet(paths)}").to_arrow_table()
        ratings = pc.dictionary_encode(lines[0].combine_chunks()).indices.to_numpy()

        count = len(ratings)
        firsts = np.full(ratings.max() + 1, 2 * count)
        # An attention check counts as coming after all other lines.
        np.minimum.at(firsts, ratings, np.arange(count) + count * lines[1].to_numpy())
        self._owners = np.sort(firsts % count)
        row_of_line = np.searchsorted(self._owners, firsts % count)[ratings]
        self._end_spaces = np.zeros(len(self._owners), np.int32)
        np.maximum.at(self._end_spaces, row_of_line, end_spaces)

        span_lines = spans["_row"].to_numpy()
        self._span_order = np.argsort(row_of_line[span_lines] * count + span_lines, kind="stable")
        self._span_starts = np.append(0, np.bincount(row_of_line[span_lines], minlength=len(self._owners)).cumsum())
        self._spans = spans.select(_FIELDS).unify_dictionaries().combine_chunks()

    def rewrite(self, path: Path) -> Array:
        """Keep those lines of a stored file that stand for a row, and return their number by source file."""
        lines = pq.ParquetFile(path).read(use_threads=False)
        first_line = lines["_row"][0].as_py()
        start, end = np.searchsorted(self._owners, [first_line, first_line + len(lines)])
        if start == end:
            path.unlink()
            return np.zeros(len(self._record.files), np.int64)
        rows = lines.drop_columns("_row").take(self._owners[start:end] - first_line)
        for column in self._marked_columns:
            if (name := self._record.stored_as.get(column)) in rows.column_names:
                marked = self._marked(rows, column)
                texts = marked.plain
                if column == self._over and (marked.end_spaces != self._end_spaces[start:end]).any():
                    # A rater who marks a missing full stop adds a space to mark. The row's copy has room for that.
                    room = pc.binary_repeat(" ", self._end_spaces[start:end] - marked.end_spaces)
                    texts = pc.binary_join_element_wise(texts, room, "")
                rows = rows.set_column(rows.column_names.index(name), name, texts)
        typed, cells = self._span_lists(start, end)
        rows = rows.append_column(INLINE_COLUMN, cells)
        rows = rows.append_column("_row", pa.array(np.arange(start, end)))
        with self._parsing:
            rows = self.parser.typed(rows.append_column(f"{TYPED}spans", typed))
        write_rows(self.parser.screened(rows), path)
        return np.bincount(rows["_part"].to_numpy(), minlength=len(self._record.files))

    def _span_lists(self, start: int, end: int) -> tuple[pa.Array, pa.Array]:
        """Return the spans of these rows as typed lists, and as JSON."""
        starts = self._span_starts[start : end + 1]
        spans = self._spans.take(self._span_order[starts[0] : starts[-1]])
        fields = {name: spans[name].combine_chunks() for name in _FIELDS}
        fields["flaw"] = _FLAWS.take(fields["flaw"])
        with self._database.cursor() as cursor:
            cursor.register("spans", pa.table(fields))
            cells = cursor.sql(
                """
                select to_json({
                    'start': first, 'end': last, 'text': coalesce(text, ''), 'category': category, 'severity': severity,
                    'file': file, 'line': line, 'flaw': flaw
                })::varchar from spans
                """
            ).to_arrow_table()[0]
        typed = [field.cast("int64" if name in ("first", "last") else "string") for name, field in fields.items()]
        offsets = pa.array(starts - starts[0], pa.int32())
        listed = pc.binary_join(pa.ListArray.from_arrays(offsets, cells.combine_chunks()), ",")
        return (
            pa.ListArray.from_arrays(offsets, pa.StructArray.from_arrays(typed, _FIELDS)),
            pc.binary_join_element_wise("[", listed, "]", ""),
        )

    def _cell(self, column: str) -> str:
        stored = self._record.stored_as.get(column)
        return identifier(stored) if stored else "null::varchar"

    def _texts(self, lines: pa.Table, column: str) -> pa.Array:
        name = self._record.stored_as.get(column)
        return lines[name].combine_chunks() if name in lines.column_names else pa.nulls(len(lines), pa.string())

    def _trimmed(self, lines: pa.Table, column: str) -> pa.Array:
        texts = pc.utf8_trim_whitespace(self._texts(lines, column))
        return pc.if_else(pc.equal(texts, ""), None, texts)

    def _marked(self, lines: pa.Table, column: str) -> MarkedTexts:
        # Its kernel loads Numba, which other layouts are spared.
        from corpus_audit.text.inline_marks import marked_texts

        return marked_texts(self._texts(lines, column))


def _is_not_none(kinds: pa.DictionaryArray) -> Array:
    """Return whether each category or severity is anything but a way to say that there is no error."""
    by_name = np.array([not _SAYS_NONE.fullmatch(name) for name in kinds.dictionary.to_pylist()] + [True])
    found: Array = by_name[kinds.indices.fill_null(-1).to_numpy()]
    return found
