"""JSON Lines, and the parsing of JSON objects that it shares with JSON documents."""

import json
import re
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from corpus_audit.readers.batches import Batch, Numbers, Reject, Request, refuse_width
from corpus_audit.readers.json_structure import DEEPEST, Scanner
from corpus_audit.readers.parallel import in_order
from corpus_audit.readers.streams import BOM, NOT_UTF8, Block, as_text, blocks, is_utf8, lines_of, read_ahead
from corpus_audit.store.database import THREADS, pointer_to

# DuckDB would print 1.10 as 1.1 and 1e3 as 1000.0, and take NaN, a data frame's missing value, for a word.
_RESPELT_NUMBER = r"^(?:NaN|-?\d+\.\d+(?:e.*)?|-?\d+e.*)$"
_MAY_BE_RESPELT = r'"\s*:\s*(?:NaN|-?\d+(?:\.\d*)?[eE]|-?\d+\.\d+0\s*[,}]|-?0\.0000|-?[\d.]{17})'
_STRING_OR_FRACTION = re.compile(r'"(?:[^"\\]++|\\.)*+"|(NaN)|(-?\d++(?=[.eE])[-+.\deE]*+)|\d++')
_FEWEST_ROWS_PER_TASK = 256
FAST_FROM_BYTES = 1 << 20
"""A smaller file is read sooner than the fast way is set up."""
NOT_JSON = "it is not valid JSON"


def read_json_lines(request: Request) -> Iterator[Batch]:
    line = 1
    for block, rows in _with_fast_rows(request):
        if rows is not None:
            yield Batch(rows, np.arange(line, line + len(rows)))
            line += len(rows)
            continue
        records = lines_of(block.data)
        # Files that were joined end to end have a byte-order mark at each seam.
        if pc.any(marked := pc.starts_with(records, BOM)).as_py():
            records = pc.if_else(marked, pc.binary_replace_slice(records, 0, len(BOM), b""), records)
        yield parse_objects(request, records, np.arange(line, line + len(records)), block.damaged)
        line += len(records)


def _with_fast_rows(request: Request) -> Iterator[tuple[Block, pa.Table | None]]:
    """Each block, with its rows where the fast way can vouch for them."""
    all_blocks = blocks(request)
    if not (first := next(all_blocks, None)):
        return
    schema = None
    if len(first.data) >= FAST_FROM_BYTES:
        from corpus_audit.readers.json_blocks import parsed_block, schema_of

        schema = schema_of(request, first)
    if schema is None:
        yield from ((block, None) for block in read_ahead(chain([first], all_blocks)))
    else:
        yield from in_order(lambda block: (block, parsed_block(block, schema)), chain([first], all_blocks))


def parse_objects(request: Request, records: pa.Array, lines: Numbers, damaged: bool, unit: str = "line") -> Batch:
    """A row for each record that is a JSON object, a reject for each other one that is not blank."""
    texts = as_text(records, damaged)
    cells, sound = _cells(request, texts)
    for index in _perhaps_too_deep(cells, sound):
        Scanner(f"{request.name}, {unit} {lines[index]},").feed(records[index].as_py())
    if _has_fractions(_in_one(cells)):
        odd = pc.and_(pc.match_substring_regex(texts, _MAY_BE_RESPELT), sound).fill_null(False)
        if pc.any(odd).as_py():
            quoted = pa.array(map(_with_numbers_quoted, texts.filter(odd).to_pylist()), pa.string())
            cells, sound = _cells(request, pc.replace_with_mask(texts, odd, quoted))
    if sound.all():
        return Batch(cells, lines, unit=unit)
    others = zip(lines[~sound], records.filter(~sound).to_pylist(), strict=True)
    rejects = [Reject.of(line, _fault(record), record.strip()) for line, record in others if record.strip()]
    return Batch(cells.filter(sound) if cells.num_columns else cells, lines[sound], rejects, unit)


def _cells(request: Request, texts: pa.Array) -> tuple[pa.Table, NDArray[np.bool_]]:
    """Every value as text, and which records are objects that give each key once."""
    database = request.database
    per_task = max(_FEWEST_ROWS_PER_TASK, len(texts) // (4 * THREADS))
    database.register("records", pa.Table.from_batches(pa.table({"record": texts}).to_batches(per_task)))
    layouts = [keys for (keys,) in database.execute("select distinct try(json_keys(record)) from records").fetchall()]
    # Sorted, since DuckDB's order is not the same from run to run.
    layouts = sorted((keys for keys in layouts if keys is not None), key=lambda keys: (-len(keys), keys))
    names = list(dict.fromkeys(name for keys in layouts for name in keys))
    refuse_width(request.name, len(names))
    is_sound = "cells is not null"
    if any(not keys or len(set(keys)) < len(keys) for keys in layouts):
        is_sound = "try(json_type(record) = 'OBJECT' and list_unique(json_keys(record)) = len(json_keys(record)))"
    # Each pointer searches the keys anew. Where all objects have the same keys, their values can be taken in order.
    in_order = layouts == [names] and len(names) > 1
    found = database.sql(
        f"""
        select {"".join(f"cells[{index + 1}], " for index in range(len(names)))} coalesce({is_sound}, false)
        from (select record, try(json_extract_string(record, $pointers)) as cells from records)
        """,
        params={"pointers": "$.*" if in_order else [pointer_to(name) for name in names or [""]]},
    ).to_arrow_table()
    return pa.table(found.columns[:-1], names=names), found.columns[-1].to_numpy()


def _perhaps_too_deep(cells: pa.Table, sound: NDArray[np.bool_]) -> list[int]:
    suspect, column = ~sound, _in_one(cells)
    long = np.flatnonzero(pc.binary_length(column).to_numpy() >= 2 * DEEPEST)
    if len(long):
        column = column.take(long)
        nested = pc.or_(pc.starts_with(column, "["), pc.starts_with(column, "{")).to_numpy()
        brackets = [pc.count_substring(column.filter(nested), bracket).to_numpy() for bracket in "[{"]
        suspect[long[nested][brackets[0] + brackets[1] >= DEEPEST] % len(sound)] = True
    return list(np.flatnonzero(suspect))


def _in_one(cells: pa.Table) -> pa.ChunkedArray:
    """Column after column."""
    return pa.chunked_array([chunk for column in cells for chunk in column.chunks], pa.string())


def _has_fractions(column: pa.ChunkedArray) -> bool:
    starts_as_a_number = pc.and_(pc.greater_equal(column, "-"), pc.less(column, ":"))
    numbers = column.filter(pc.or_(starts_as_a_number, pc.equal(column, "NaN")))
    return bool(pc.any(pc.match_substring_regex(numbers, _RESPELT_NUMBER)).as_py())


def _with_numbers_quoted(record: str) -> str:
    return _STRING_OR_FRACTION.sub(
        lambda found: "null" if found[1] else f'"{found[2]}"' if found[2] else found[0], record
    )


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
