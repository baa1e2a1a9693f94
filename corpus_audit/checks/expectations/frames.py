"""A split as the data frame that Great Expectations would make of its files.

The store keeps every cell as text. The library has pandas read a file, so the same readers of pandas type the cells.
"""

import io
import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import pyarrow as pa
from pyarrow import csv

from corpus_audit.contract.parts import PLACEHOLDER
from corpus_audit.contract.spans import INLINE_COLUMN
from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.splits import Split
from corpus_audit.readers.batches import Request, fold_header
from corpus_audit.readers.columnar import typed_batches
from corpus_audit.readers.formats import declared_format
from corpus_audit.readers.shaping import prefixes
from corpus_audit.readers.streams import unpacked
from corpus_audit.store.database import identifier

if TYPE_CHECKING:
    import pandas as pd


def columns_of_the_files(split: Split) -> list[str]:
    """The split's columns without those that the contract adds: by `set`, by a {name}, or as a dotted field."""
    columns, added = split.record.columns, {INLINE_COLUMN}
    for part in split.contract.splits[split.name]:
        added.update(part.set, *map(PLACEHOLDER.findall, part.patterns))
    added.update(name for name in split.record.stored_as if set(prefixes(name)) & set(columns))
    return [name for name in columns if name not in added]


def typed_frame(context: CheckContext, split: Split, columns: Sequence[str]) -> pd.DataFrame:
    """These columns of a split, indexed by the number of each row."""
    import pandas as pd

    files_by_format: dict[str, list[int]] = defaultdict(list)
    types: dict[str, pa.DataType] = {}
    for number, (request, *_) in enumerate(context.requests(split)):
        file_format: str = "txt" if request.part.lines else declared_format(request)
        files_by_format[file_format].append(number)
        if file_format in ("parquet", "arrow"):
            types |= _declared_types(request, file_format)
    frames = []
    for file_format, numbers in files_by_format.items():
        selected = ", ".join(map(identifier, ["_row", *columns]))
        sql = f"select {selected} from {split.stored_rows()} where _part in (select unnest($files)) order by _row"
        rows = context.database.sql(sql, params={"files": numbers}).to_arrow_table()
        if len(rows):
            frames.append(_typed(rows.drop_columns("_row"), file_format, types).set_axis(rows["_row"].to_numpy()))
    return pd.concat(frames).sort_index() if frames else pd.DataFrame(columns=list(columns))


def _declared_types(request: Request, file_format: str) -> dict[str, pa.DataType]:
    with unpacked(request) as path:
        schema, _ = typed_batches(path, file_format, with_media=False)
    return {fold_header(field.name): field.type for field in schema}


def _typed(cells: pa.Table, file_format: str, types: dict[str, pa.DataType]) -> pd.DataFrame:
    import pandas as pd

    names = cells.column_names
    if file_format in ("csv", "tsv", "xlsx"):
        content = io.BytesIO()
        csv.write_csv(cells, content)
        content.seek(0)
        return pd.read_csv(content, skip_blank_lines=False, low_memory=False).set_axis(names, axis="columns")
    if file_format in ("parquet", "arrow"):
        columns = {name: _as_declared(cells[name], types.get(fold_header(name), pa.string())) for name in names}
        frame: pd.DataFrame = pa.table(columns).to_pandas()
        return frame
    values = {name: _json_values(cells[name].to_pylist()) for name in names}
    return pd.read_json(io.StringIO(json.dumps(values)))


def _as_declared(cells: pa.ChunkedArray, kind: pa.DataType) -> Any:
    """The cells in their file's type. They stay text where reading changed them, as it names the ids of classes."""
    with suppress(ValueError, TypeError, pa.ArrowException):
        if pa.types.is_nested(kind):
            return pa.array(_json_values(cells.to_pylist()), kind)
        if pa.types.is_dictionary(kind):
            return cells.cast(kind.value_type).dictionary_encode()
        return cells.cast(kind)
    return cells


def _json_values(cells: list[str | None]) -> Sequence[object]:
    """The numbers, booleans, lists or objects that a column was written from; or its texts, if any is only text."""
    try:
        values = [None if cell is None else json.loads(cell) for cell in cells]
    except ValueError:
        return cells
    return cells if any(isinstance(value, str) for value in values) else values
