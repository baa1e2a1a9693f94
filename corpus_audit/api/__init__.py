"""Audit a data set from Python. The command line is a thin layer over this."""

import os
from collections.abc import Mapping, Sequence

from corpus_audit.api.result import AuditResult
from corpus_audit.api.running import run, run_unlogged, unreadable_result
from corpus_audit.api.targets import Frames, Location, is_contract, resolve, with_source
from corpus_audit.errors import UnreadableError
from corpus_audit.garbage import few_collections
from corpus_audit.store.home import Store

__all__ = ["AuditResult", "audit", "is_contract", "resolve", "run", "run_unlogged", "with_source"]


@few_collections()
def audit(
    target: Location | Frames,
    *,
    source: Location | Frames | None = None,
    only: str | Sequence[str] = (),
    config: str | None = None,
    columns: Mapping[str, str | Sequence[str] | None] | None = None,
) -> AuditResult:
    """Audit a contract, given as a file or a dict; or, with an inferred one, a folder, file, archive, Hub repo,
    `DatasetDict` or dict of DataFrames.

    `source` is another delivery for the same contract. `only` names checks or tables. Without a contract, `config`
    picks a config of the data set card and `columns` sets roles. A mistake in any of them raises `AuditError`;
    bad data never raises, and shows in the verdict.
    """
    store = Store()
    try:
        contract = resolve(target, store, source=source, config=config, columns=columns)
    except UnreadableError as error:
        return unreadable_result(os.fspath(target) if isinstance(target, str | os.PathLike) else "frames", error, store)
    return run(contract, store, only)
