"""The splits of one pin in DuckDB: what a check is handed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import pyarrow as pa

from corpus_audit.contract.schema import Contract
from corpus_audit.engine import splits as roles
from corpus_audit.engine.splits import Split
from corpus_audit.engine.upstream import UpstreamResult, figures_of
from corpus_audit.errors import MissingInputError
from corpus_audit.store.database import Connection, connect
from corpus_audit.store.home import Store
from corpus_audit.store.records import Absent, Figure, InputSnapshot, Manifest, Result, SourceSnapshot
from corpus_audit.text.offsets import add_offset_causes
from corpus_audit.text.span_cells import add_span_cells
from corpus_audit.text.text_keys import add_text_keys

T = TypeVar("T")
_NO_ROWS = "select '' split, 0 row_no, '' file, '' sheet, '' unit, 0 line, '' id, '' as text limit 0"


class Query(NamedTuple):
    sql: str
    parameters: Mapping[str, Any] = {}


def query(sql: str, **parameters: Any) -> Query:
    return Query(sql, parameters)


class CheckContext:
    """The view `rows` holds every split, and `split.view` one. `seq` numbers the rows in order across them."""

    folder: Path
    """Where the step at work may leave files for those that come after it."""
    upstream: Sequence[UpstreamResult]
    """The results that it builds on."""

    def __init__(
        self, contract: Contract, pin: InputSnapshot, splits: Sequence[Split], database: Connection, store: Store
    ) -> None:
        self.contract, self.pin, self.database, self.store = contract, pin, database, store
        self.splits = {split.name: split for split in splits}
        self._made: set[str] = set()
        self._kept: dict[str, Any] = {}
        self.resources = ExitStack()
        """What is to be closed with the context."""
        add_text_keys(database)
        database.execute(roles.MACROS)
        for split in splits:
            database.execute(f"create view {split.view} as {split.role_query()}")
        database.execute(f"create view rows as {' union all '.join(f'from {s.view}' for s in splits) or _NO_ROWS}")

    @property
    def source(self) -> SourceSnapshot:
        return self.pin.snapshots[self.contract.source]

    def fetch(self, sql: str, **parameters: Any) -> list[tuple[Any, ...]]:
        return self.database.execute(sql, parameters).fetchall()

    def batches(self, sql: str, split: Split) -> Iterator[pa.RecordBatch]:
        """The rows of a query on a split, a few megabytes at a time. No other query may run until the last."""
        return (batch for batch in self.database.sql(sql).to_arrow_reader(split.batch_rows()) if len(batch))

    def upstream_figures(self) -> list[Figure]:
        return figures_of({name: split.record.rows for name, split in self.splits.items()}, self.upstream)

    def upstream_absent(self) -> list[Absent]:
        return [absent for each in self.upstream if isinstance(each.outcome, Result) for absent in each.outcome.absent]

    def has(self, table: str) -> bool:
        return table in self._made

    def shared(self, name: str, sql: str) -> str:
        """The name of a table that is computed the first time that a check asks for it."""
        if name not in self._made:
            self.database.execute(f"create temp table {name} as {sql}")
            self._made.add(name)
        return name

    def memoize(self, name: str, make: Callable[[], T]) -> T:
        """As `shared`, for what is not a table."""
        if name not in self._kept:
            self._kept[name] = make()
        kept: T = self._kept[name]
        return kept

    def scope(self, check: str, *always: str) -> list[str]:
        """The columns within which a check compares rows: the mapped ones of these roles, and those of its `per`."""
        within = dict.fromkeys([*always, *self.contract.settings(check).per])
        return [roles.SCOPE_COLUMNS[role] for role in within if role in self.contract.roles()]

    def use_folding(self) -> None:
        """Its kernel takes half a second to load, which the exact checks are spared."""
        from corpus_audit.text.folding import add_folding

        self.memoize("folding", lambda: add_folding(self.database))

    def use_spans(self) -> None:
        if self.contract.spans and "spans" not in self._made:
            add_span_cells(self.database, self.contract.spans)
            add_offset_causes(self.database)
            self._made.add("spans")

    def findings_from_rows(self, findings: Sequence[Mapping[str, Any]] | pa.Table) -> Query:
        """Findings that were worked out in Python."""
        if not len(findings):
            return Query("select '' as reason limit 0")
        if not isinstance(findings, pa.Table):
            columns = dict.fromkeys(column for finding in findings for column in finding)
            findings = pa.table({column: [finding.get(column) for finding in findings] for column in columns})
        self.database.register("given", findings)
        return Query("from given")


@contextmanager
def open_context(
    contract: Contract, pin: InputSnapshot, splits: Sequence[Split], store: Store
) -> Iterator[CheckContext]:
    with connect(store.scratch) as database:
        context = CheckContext(contract, pin, splits, database, store)
        with context.resources:
            # What is kept refers back to the context, and may be too large to wait for the garbage collector.
            context.resources.callback(context._kept.clear)
            yield context


@contextmanager
def open_stored(store: Store, manifest: Manifest) -> Iterator[CheckContext]:
    """The splits of a finished audit."""
    pin, records = store.pins.get(manifest.pin), {name: store.splits.get(key) for name, key in manifest.splits.items()}
    if not (pin and all(records.values())):
        raise MissingInputError("The rows of this audit are no longer in the store. Run the audit again.")
    splits = [
        Split(manifest.contract, name, record, store.splits.folder(manifest.splits[name]))
        for name, record in records.items()
        if record
    ]
    with open_context(manifest.contract, pin, splits, store) as context:
        yield context
