"""The rows of two joined files that have no partner."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import pyarrow as pa
import pyarrow.compute as pc

from corpus_audit.checks.delivery.readings import LeftOut, Reading, findings_at, grouped
from corpus_audit.contract.parts import Join
from corpus_audit.engine.context import CheckContext
from corpus_audit.errors import counted, listed
from corpus_audit.readers.batches import Reject
from corpus_audit.readers.formats import joined_batches, read_batches
from corpus_audit.readers.joining import FileBatch, with_keys
from corpus_audit.store.results import Unaudited

_KEYS = pa.schema({"line": pa.int64(), "key": pa.string()})


@dataclass
class _FileKeys:
    unit: str
    keys: pa.Table
    """The line and key of each row."""
    rejects: list[Reject]


def without_partners(context: CheckContext, readings: Sequence[Reading]) -> Iterator[LeftOut]:
    """Yield the findings of both sides. Several splits may share one joined file."""
    joining = [reading for reading in readings if reading.part.join]
    for sharing in grouped(joining, _joined_table):
        join = sharing[0].part.join
        assert join
        own_keys = [_own_keys(reading, join) for reading in sharing]
        every_key = pa.concat_tables(own_keys)["key"]
        reason = _reason(list(dict.fromkeys(reading.record.name for reading in sharing)), join)
        partner_keys = []
        for file, partners in _keys_by_file(joined_batches(sharing[0].requests), join).items():
            partner_keys += partners.keys["key"].chunks
            for reject in partners.rejects:
                yield findings_at(sharing, file, partners.unit, reject.reason, line=[reject.line])
            if alone := _not_among(partners.keys, every_key):
                yield findings_at(sharing, file, partners.unit, reason, line=alone["line"], value=alone["key"])
                yield Unaudited(
                    kind="rows", name=f"{counted(len(alone), 'row')} of {file}", reason="they have no partner"
                )
        for reading, own in zip(sharing, own_keys, strict=True):
            # The answers of a blind split are withheld, so its rows may well have no partner.
            if not reading.part.blind:
                yield _audited_rows(
                    context, reading, _not_among(own, pa.chunked_array(partner_keys, pa.string())), join
                )


def _joined_files(reading: Reading) -> tuple[str, ...]:
    return tuple(request.name for request in reading.requests[1:])


def _joined_table(reading: Reading) -> tuple[tuple[str, ...], str]:
    assert reading.part.join
    return _joined_files(reading), reading.part.join.model_dump_json(exclude={"files"})


def _own_keys(reading: Reading, join: Join) -> pa.Table:
    """Return the line and key of each row of the split's own file."""
    request = reading.requests[0]
    alone = replace(request, part=request.part.model_copy(update={"join": None}), expected=request.header_names)
    found = _keys_by_file(((alone, batch) for batch in read_batches([alone])), join)
    return found[alone.name].keys if found else _KEYS.empty_table()


def _keys_by_file(batches: Iterable[FileBatch], join: Join) -> dict[str, _FileKeys]:
    files: dict[str, _FileKeys] = {}
    for request, batch, keys in with_keys(batches, join.on):
        file = files.setdefault(request.name, _FileKeys(batch.unit, _KEYS.empty_table(), []))
        file.keys = pa.concat_tables([file.keys, pa.table([batch.lines, keys], schema=_KEYS)])
        file.rejects += batch.rejects
    return files


def _not_among(rows: pa.Table, keys: pa.ChunkedArray) -> pa.Table:
    return rows.filter(pc.invert(pc.is_in(rows["key"], keys, skip_nulls=True)))


def _audited_rows(context: CheckContext, reading: Reading, alone: pa.Table, join: Join) -> pa.Table:
    """Return a finding for each of these rows that the split has taken."""
    context.database.register("alone", alone)
    rows = context.database.sql(
        f"""
        select min(seq) as seq, min(key) as value from {reading.split.view} join alone using (line)
        where part = $part group by line
        """,
        params={"part": reading.number},
    ).to_arrow_table()
    reason = _reason(_joined_files(reading), join)
    return findings_at(
        [reading], reading.record.name, reading.record.unit, reason, seq=rows["seq"], value=rows["value"]
    )


def _reason(files: Sequence[str], join: Join) -> str:
    others = listed(files, most=3, quote="")
    return f"no row of {others} has its {listed(join.on)}" if join.on else f"{others} has no row at its position"
