"""Add the columns of a second file to the rows that share a key with its rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.errors import UnreadableError, listed
from corpus_audit.readers.batches import Batch, Request, column_indices, fold_header

FileBatch = tuple[Request, Batch]
_MAX_GROWTH = 10


def with_keys(batches: Iterable[FileBatch], on: Sequence[str]) -> Iterator[tuple[Request, Batch, pa.ChunkedArray]]:
    """Yield each batch with its rows' keys: their cells in the columns `on`, or with no such columns their positions.

    A key of which a part is blank is null, so that its row has no partner.
    """
    count = 0
    for request, batch in batches:
        if on and len(batch.lines):
            parts = [pc.utf8_trim_whitespace(batch.cells[n]) for n in column_indices(request, batch, on, "join")]
            keys = pc.binary_join_element_wise(*(pc.if_else(pc.equal(part, ""), None, part) for part in parts), "\x1f")
        else:
            # A rejected line keeps its place in the order.
            rejected_before = np.searchsorted([reject.line for reject in batch.rejects], batch.lines)
            keys = pa.chunked_array([count + 1 + np.arange(len(batch.lines)) + rejected_before]).cast(pa.string())
        count += len(batch.lines) + len(batch.rejects)
        yield request, batch, keys


def joined(request: Request, batches: Iterable[Batch], others: Iterable[FileBatch]) -> Iterator[Batch]:
    """Yield each row once with each of its partners among `others`. A row with none is kept, with empty cells."""
    assert request.part.join
    on, database = request.part.join.on, request.database
    names, class_names, count = _load_partners(request, others, on)
    selected = "".join(f", partners.cell_{index}" for index in range(len(names)))
    for _, batch, row_keys in with_keys(((request, batch) for batch in batches), on):
        if not len(batch.lines):
            yield batch
            continue
        keys = pa.table({"key": row_keys, "position": np.arange(len(batch.lines))})
        database.register("own_keys", keys)
        pairs = "from own_keys left join partners using (key)"
        if database.execute(f"select count(*) {pairs}").fetchall()[0][0] > _MAX_GROWTH * (len(keys) + count):
            raise UnreadableError(
                f"{request.name}: values of {listed(on)} repeat both in it and in the file that is joined to it, so "
                "its rows have no single partner. Give each row of one of the files a value of its own."
            )
        found = database.sql(f"select position {selected} {pairs} order by position, partners.rowid").to_arrow_table()
        positions = found["position"].to_numpy()
        cells = batch.cells.take(positions)
        taken = set(map(fold_header, cells.column_names))
        for name, column in zip(names, found.columns[1:], strict=True):
            cells = cells.append_column(f"{name}_joined" if fold_header(name) in taken else name, column)
        yield replace(batch, cells=cells, lines=batch.lines[positions], class_names=class_names | {**batch.class_names})
    database.execute("drop table partners")


def _load_partners(
    request: Request, others: Iterable[FileBatch], on: Sequence[str]
) -> tuple[list[str], dict[str, list[str]], int]:
    """Fill the table `partners`, which may spill to disk. Return its columns, their class names and its size."""
    database = request.database
    database.execute("create or replace temp table partners (key varchar)")
    names: dict[str, str] = {}
    class_names: dict[str, list[str]] = {}
    count = 0
    for other, batch, keys in with_keys(others, on):
        if not len(batch.lines):
            continue
        columns = {"key": keys}
        for index, name in enumerate(batch.cells.column_names):
            if fold_header(name) in map(fold_header, on):
                continue
            if fold_header(name) not in names:
                database.execute(f"alter table partners add column cell_{len(names)} varchar")
                names[fold_header(name)] = name
            stored = f"cell_{list(names).index(fold_header(name))}"
            if stored in columns and name.strip():
                raise UnreadableError(f"{other.name} has two columns with the same name. Rename one of them.")
            columns[stored] = batch.cells[index]
        database.register("more_partners", pa.table(columns))
        database.execute("insert into partners by name select * from more_partners")
        class_names |= batch.class_names
        count += len(batch.lines)
    return list(names.values()), class_names, count
