"""Dialect renderings that are the Standard Arabic one with a few words changed."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from corpus_audit.engine.context import CheckContext
from corpus_audit.tasks.dialects.profiles import Profiles, pooled
from corpus_audit.tasks.dialects.strength import MIN_ROWS, Level, Verdict, reads_as_standard
from corpus_audit.tasks.languages.expected import TextColumn
from corpus_audit.text.code_points import utf8
from corpus_audit.text.dialects.tags import variety_of
from corpus_audit.text.folding import folded
from corpus_audit.text.grams import similarities

_SAMPLE_ROWS, _MIN_CHARACTERS = 500, 20
_NEAR_COPY, _GRAM, _MAX_BYTES = 0.7, 3, 2000
_WRONG_SHARE, _WEAK_SHARE = 0.6, 0.4
_MAX_ROWS_PAIRED_BY_PLACE = 100_000


def judge_copying(context: CheckContext, profiles: Profiles, tag: str, column: TextColumn) -> Verdict:
    """Hold a tag's texts against their Standard Arabic renderings: in another column, or under another tag."""
    rows = sum(each.filled_rows for each in profiles[tag][column].values())
    sampled = f"dialect = $tag and hash(seq) % {rows // _SAMPLE_ROWS + 1} = 0"
    candidates: list[tuple[str, dict[str, str]]] = [
        (f"select {column.name}, {other.name} from rows where {sampled}", {})
        for other, each in profiles[tag].items()
        if other != column and other.role != "output" and reads_as_standard(pooled(each))
    ]
    if standard := _standard_tag(profiles, column):
        for key in _sentence_keys(context, column, rows):
            sql = f"""
                with keyed as not materialized (select seq, position, dialect, {key} as sentence from rows),
                pairs as materialized (
                    select own.seq, min(other.seq) as partner from (from keyed where {sampled}) own
                    join (from keyed where dialect = $standard) other using (position, sentence) group by own.seq
                ),
                cells as materialized (
                    select seq, {column.name} as cell from rows where seq in (select unnest([seq, partner]) from pairs)
                )
                select own.cell, other.cell from pairs
                join cells own using (seq) join cells other on other.seq = partner
            """
            candidates.append((sql, {"standard": standard}))
    shares = [
        _copied_share(context.database.sql(sql, params={"tag": tag} | more).to_arrow_table())
        for sql, more in candidates
    ]
    if (share := max(shares, default=0)) < _WEAK_SHARE:
        return Verdict()
    reason = f"are near copies of their Standard Arabic renderings: {share:.0%} differ by a word or two at most"
    return Verdict(Level.WRONG if share >= _WRONG_SHARE else Level.WEAK, reason)


def _sentence_keys(context: CheckContext, column: TextColumn, rows: int) -> Iterator[str]:
    """Yield SQL for what the renderings of one sentence may share: a group, a text or an id, and then their place."""
    if context.contract.columns.group:
        yield "group_id"
    else:
        yield "id" if column.role == "text" else "text"
    if rows < _MAX_ROWS_PAIRED_BY_PLACE:
        yield "row_number() over (partition by position, dialect order by seq)"


def _standard_tag(profiles: Profiles, column: TextColumn) -> str | None:
    for tag, columns in profiles.items():
        if (variety := variety_of(tag)) and variety.is_standard and column in columns:
            return tag if reads_as_standard(pooled(columns[column])) else None
    return None


def _copied_share(pairs: pa.Table) -> float:
    """The share of pairs that are near copies. Short phrases are the same in every dialect, and do not count."""
    pairs = pairs.drop_null()
    texts = utf8(folded(pa.concat_arrays([column.combine_chunks() for column in pairs.columns])))
    rows = np.flatnonzero(np.diff(texts.starts)[: len(pairs)] >= 2 * _MIN_CHARACTERS)
    if len(rows) < MIN_ROWS / 2:
        return 0
    return float((similarities(*texts, rows, rows + len(pairs), 2 * _GRAM, _MAX_BYTES) >= _NEAR_COPY).mean())
