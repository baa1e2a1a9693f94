"""The vectors that the contract's `embeddings` model gives to texts, kept by text and by the model's commit."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.derived import derived_table, loaded_model, text_code
from corpus_audit.errors import AuditError
from corpus_audit.store.keys import digest
from corpus_audit.text.encoder import Encoder

_BATCH_ROWS = 8192


def row_vectors(
    context: CheckContext, rows: str, columns: Sequence[str]
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """Return the `seq` of some rows in order, and their unit vectors by row and then by column.

    `rows` is a view, or a query in brackets. The cosine of two texts is the dot product of their vectors.
    """
    cells = ", ".join(f"coalesce({column}, '')" for column in columns)
    texts = f"select seq, unnest([{cells}]) as text, unnest(range({len(columns)})) as column_no from {rows}"
    kept = _embedded(context, texts)
    seqs = np.asarray(context.database.sql(f"select seq from {rows} order by seq").fetchnumpy()["seq"], np.int64)
    vectors = np.empty((len(seqs), len(columns), 0), np.float32)
    # The vectors stream past a table of the short codes, so that only the result is held in memory.
    context.database.execute(
        f"create or replace temp table coded as select seq, column_no, {text_code('text')} as code from ({texts})"
    )
    joined = context.database.sql(f"select seq, column_no, vector from {kept} join coded using (code)")
    for batch in joined.to_arrow_reader(_BATCH_ROWS):
        values = batch["vector"].flatten().to_numpy().reshape(len(batch), -1)
        if not vectors.size:
            vectors = np.empty((len(seqs), len(columns), values.shape[1]), np.float32)
        vectors[np.searchsorted(seqs, batch["seq"].to_numpy()), batch["column_no"].to_numpy()] = values
    context.database.execute("drop table coded")
    return seqs, vectors


def _embedded(context: CheckContext, texts: str) -> str:
    """Return SQL for a table of `code` and `vector` that has every `text` of a query."""
    pinned = context.pin.embeddings
    assert pinned, "only a check that applies with `embeddings` asks for vectors"

    def encode(batch: list[str]) -> dict[str, pa.Array]:
        vectors = loaded_model(context, pinned, Encoder).encode(batch)
        return {"vector": pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])}

    try:
        if pinned.fault:
            raise AuditError(pinned.fault.message)
        folder = context.store.predictions / digest(pinned.commit) / "vectors"
        return derived_table(context, folder, texts, {"vector": "float[]"}, encode, "Embedding")
    except AuditError as error:
        raise type(error)(f"embeddings: {error}") from None
