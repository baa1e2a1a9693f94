"""JSON Lines, and the parsing of JSON objects that it shares with JSON documents."""

import json
import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.readers.batches import Batch, Numbers, Reject, Request, refuse_width
from corpus_audit.readers.json_structure import DEEPEST, Scanner
from corpus_audit.readers.streams import BOM, NOT_UTF8, as_text, blocks, is_utf8, lines_of

# DuckDB would print 1.10 as 1.1 and 1e3 as 1000.0, and take NaN, a data frame's missing value, for a word.
_RESPELT_NUMBER = r"^(?:NaN|-?\d+\.\d+(?:e.*)?|-?\d+e.*)$"
_MAY_BE_RESPELT = r'"\s*:\s*(?:NaN|-?\d+(?:\.\d*)?[eE]|-?\d+\.\d+0\s*[,}]|-?0\.0000|-?[\d.]{19})'
_STRING_OR_FRACTION = re.compile(r'"(?:[^"\\]++|\\.)*+"|(NaN)|(-?\d++(?=[.eE])[-+.\deE]*+)|\d++')
_ROWS_PER_TASK = 4096
NOT_JSON = "it is not valid JSON"


def read_json_lines(request: Request) -> Iterator[Batch]:
    line = 1
    for block in blocks(request):
        # Files that were joined end to end have a byte-order mark at each seam.
        data = block.data.replace(b"\n" + BOM, b"\n") if b"\xef" in block.data else block.data
        records = lines_of(data)
        yield parse_objects(request, records, np.arange(line, line + len(records)), block.damaged)
        line += len(records)


def parse_objects(request: Request, records: pa.Array, lines: Numbers, damaged: bool, unit: str = "line") -> Batch:
    """A row for each record that is a JSON object, a reject for each other one that is not blank."""
    texts = as_text(records, damaged)
    _refuse_depth(request, records, lines)
    cells, sound = _cells(request, texts)
    if any(pc.any(pc.match_substring_regex(column, _RESPELT_NUMBER)).as_py() for column in _numeric(cells)):
        odd = pc.and_(pc.match_substring_regex(texts, _MAY_BE_RESPELT), sound).fill_null(False)
        if pc.any(odd).as_py():
            quoted = pa.array(map(_with_numbers_quoted, texts.filter(odd).to_pylist()), pa.string())
            cells, sound = _cells(request, pc.replace_with_mask(texts, odd, quoted))
    if sound.all():
        return Batch(cells, lines, unit=unit)
    others = zip(lines[~sound], records.filter(~sound).to_pylist(), strict=True)
    rejects = [Reject.of(line, _fault(record), record.strip()) for line, record in others if record.strip()]
    return Batch(cells.filter(sound) if cells.num_columns else cells, lines[sound], rejects, unit)


def _cells(request: Request, texts: pa.Array) -> tuple[pa.Table, np.typing.NDArray[np.bool_]]:
    database = request.database
    database.register("records", pa.Table.from_batches(pa.table({"record": texts}).to_batches(_ROWS_PER_TASK)))
    keys = database.sql(
        """
        select case when list_unique(keys) = len(keys) and (len(keys) > 0 or json_type(record) = 'OBJECT')
                    then to_json(keys)::varchar end as keys
        from (select record, try(json_keys(record)) as keys from records)
        """
    ).to_arrow_table()["keys"]
    names = list(dict.fromkeys(name for layout in keys.unique().drop_null() for name in json.loads(layout.as_py())))
    refuse_width(request.name, len(names))
    sound = keys.is_valid().to_numpy()
    if not names:
        return pa.table({}), sound
    picked = ", ".join(f"cells[{index}]" for index in range(1, len(names) + 1))
    cells = database.sql(
        f"select {picked} from (select try(json_extract_string(record, $pointers)) as cells from records)",
        params={"pointers": ["/" + name.replace("~", "~0").replace("/", "~1") for name in names]},
    ).to_arrow_table()
    return cells.rename_columns(names), sound


def _numeric(cells: pa.Table) -> Iterator[pa.ChunkedArray]:
    """Each column's cells that could be a fraction or NaN."""
    for column in cells:
        short = column.filter(pc.less(pc.binary_length(column), 26))
        yield short.filter(pc.or_(pc.match_substring(short, "."), pc.match_substring(short, "e")).fill_null(False))
        yield short.filter(pc.equal(short, "NaN"))


def _with_numbers_quoted(record: str) -> str:
    return _STRING_OR_FRACTION.sub(
        lambda found: "null" if found[1] else f'"{found[2]}"' if found[2] else found[0], record
    )


def _refuse_depth(request: Request, records: pa.Array, lines: Numbers) -> None:
    long = np.flatnonzero(pc.binary_length(records).to_numpy() > 2 * DEEPEST)
    candidates = records.take(long)
    brackets = pc.add(pc.count_substring(candidates, "["), pc.count_substring(candidates, "{")).to_numpy()
    for index in long[brackets > DEEPEST]:
        Scanner(f"{request.name}, line {lines[index]},").feed(records[index].as_py())


def _fault(record: bytes) -> str:
    if not is_utf8(record):
        return NOT_UTF8
    try:
        value = json.loads(record.decode().strip(), object_pairs_hook=tuple, parse_int=str)
    except json.JSONDecodeError as error:
        return f"{NOT_JSON}: {error.msg.removesuffix(' at').lower()} at character {error.pos + 1}"
    if not isinstance(value, tuple):
        return "it is not a JSON object"
    if len(dict(value)) < len(value):
        return "it gives one key twice"
    return "an escape in it stands for half of a character"
