"""Data frames and `datasets` objects as a source: a folder of Parquet files in the store."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from corpus_audit.contract.names import legal_names
from corpus_audit.errors import ContractError
from corpus_audit.sources.cells import FRAME_INDEX, as_cell
from corpus_audit.sources.hashing import pin_file
from corpus_audit.store.home import Store
from corpus_audit.store.keys import digest


def store_frames(frames: Mapping[str, Any], store: Store) -> tuple[Path, dict[str, str]]:
    """Return the folder, named by its content, and the file of each split."""
    if not frames:
        raise ContractError("There are no splits. Give a dict such as {'train': frame, 'test': frame}.")
    files = {split: f"{name}.parquet" for split, name in legal_names(map(str, frames)).items()}
    with store.scratch.folder() as folder:
        for (split, file), frame in zip(files.items(), frames.values(), strict=True):
            pq.write_table(_table(split, frame), folder / file, compression="lz4")
        target = store.unpacked / digest(files, [pin_file(folder / file, file).sha256 for file in files.values()])
        with store.scratch.building(target) as building:
            (building / "frames").mkdir()
            for file in files.values():
                (folder / file).rename(building / "frames" / file)
    return target / "frames", files


def _table(split: str, frame: Any) -> pa.Table:
    if isinstance(frame, pd.DataFrame):
        return _frame_table(frame)
    if hasattr(frame, "with_format") and hasattr(frame, "num_rows"):
        return frame.with_format("arrow")[:].replace_schema_metadata(frame.features.arrow_schema.metadata)
    raise ContractError(f"The split '{split}' is a {type(frame).__name__}. Give a pandas DataFrame or a Dataset.")


def _frame_table(frame: pd.DataFrame) -> pa.Table:
    """Return a frame with its index. One that has a name, or is not of integers, is a column like the others."""
    index = frame.index
    is_of_integers = pd.api.types.is_integer_dtype(index.dtype) and not index.hasnans
    if not is_of_integers or index.name is not None:
        frame = frame.reset_index(allow_duplicates=True)
    table = pa.table([_column(cells) for _, cells in frame.items()], names=list(map(str, frame.columns)))
    if is_of_integers and table.num_columns:
        return table.append_column(FRAME_INDEX, pa.array(index.to_numpy("int64")))
    return table


def _column(cells: pd.Series[Any]) -> pa.Array:
    try:
        return pa.array(cells, from_pandas=True)
    except pa.ArrowInvalid, pa.ArrowTypeError, OverflowError:
        # Numbers among texts, or spans of several layouts.
        return pa.array(cells.map(as_cell, na_action="ignore").astype(object), pa.string(), from_pandas=True)
