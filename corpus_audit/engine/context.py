"""The splits of one pin in DuckDB: what a check is handed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from corpus_audit.contract.check_settings import Options
from corpus_audit.contract.schema import Contract
from corpus_audit.engine.inputs import DeclaredInputs
from corpus_audit.engine.specs import StepSpec
from corpus_audit.engine.splits import Split, scope_column, stored_rows
from corpus_audit.engine.upstream import UpstreamResult, figures_of
from corpus_audit.errors import ContractError, MissingInputError
from corpus_audit.readers.batches import Request
from corpus_audit.readers.parallel import in_order
from corpus_audit.readers.retyping import with_types
from corpus_audit.readers.split_inputs import SplitInputs
from corpus_audit.readers.typed.columns import Typing
from corpus_audit.readers.writing import ROWS_PER_GROUP
from corpus_audit.store.database import THREADS, Connection, connect
from corpus_audit.store.home import Store
from corpus_audit.store.records import InputSnapshot, Manifest, SourceSnapshot, Status
from corpus_audit.store.results import Absent, Figure, Result
from corpus_audit.text.offsets import add_offset_causes
from corpus_audit.text.text_keys import add_text_keys

_FEWEST_SHARED_ROWS = 4096
_NO_ROWS = "select 0::bigint as seq, '' as split, '' as text, '' as label limit 0"


class Query(NamedTuple):
    """SQL and the values of its `$parameters`."""

    sql: str
    parameters: Mapping[str, Any] = {}
    decided: tuple[Status, str] | None = None
    """A status and message, for a check whose outcome does not follow from its count of findings."""


def query(sql: str, **parameters: Any) -> Query:
    """What a check returns: a query for its findings."""
    return Query(sql, parameters)


class CheckContext:
    """The view `rows` holds every split, and `split.view` one. `seq` numbers the rows in order across them.

    While a step runs, `contract` and `pin` have only what its spec declares.
    """

    folder: Path
    """Where the running step may leave files for the steps that require it."""
    upstream: Sequence[UpstreamResult]
    """The results that the running step requires."""

    def __init__(
        self, contract: Contract, pin: InputSnapshot, splits: Sequence[Split], database: Connection, store: Store
    ) -> None:
        self.contract, self.pin, self.database, self.store = contract, pin, database, store
        self.splits = {split.name: split for split in splits}
        self._tables: set[str] = set()
        self._memos: dict[str, Any] = {}
        self._check = ""
        self._whole_pin = pin
        self.resources = ExitStack()
        """What is to be closed with the context."""
        # Each query would otherwise parse the footer of every file again. DuckDB notices a file that is replaced,
        # as one of findings is when its waivers are marked.
        database.execute("set parquet_metadata_cache = true")
        add_text_keys(database)
        self._create_views()

    def hold_in_memory(self) -> None:
        """Read the splits' files once, so that no later query has to."""
        if all(split.held_in for split in self.splits.values()):
            return
        # DuckDB gives each row group to one thread, and its own are too large to share out a middling split.
        self.database.execute(f"attach ':memory:' as held (row_group_size {ROWS_PER_GROUP})")
        for name, split in self.splits.items():
            table = f"held.stored_{split.position}"
            self.database.execute(f"create table {table} as from {stored_rows(split.record, split.folder)}")
            self.splits[name] = replace(split, held_in=table)
        self._create_views()

    def _create_views(self) -> None:
        for split in self.splits.values():
            self.database.execute(f"create or replace view {split.view} as {split.role_query()}")
        every_split = " union all ".join(f"from {split.view}" for split in self.splits.values())
        self.database.execute(f"create or replace view rows as {every_split or _NO_ROWS}")

    def begin(self, spec: StepSpec, inputs: DeclaredInputs, upstream: Sequence[UpstreamResult], folder: Path) -> None:
        """Hand the context to the next step."""
        self.contract, self.pin = inputs
        self.upstream, self.folder = upstream, folder
        self._check = spec.check_name

    def options[Kind: Options](self, kind: type[Kind], check: str | None = None) -> Kind:
        """The options of the running check, or of another that it lists in `uses` as `checks.NAME`."""
        given = self.contract.settings(check or self._check).own_options()
        return kind.model_validate({name: value for name, value in given.items() if name in kind.model_fields})

    @property
    def source(self) -> SourceSnapshot:
        """The delivery's list of files and its card. A step that reads it lists `source` in its `uses`."""
        return self.pin.snapshots[self.contract.source]

    def requests(self, split: Split) -> Iterator[list[Request]]:
        """The pinned files of a split, for a check that has to look at them again."""
        return SplitInputs.of(split.contract, self._whole_pin, split.name).requests(self.store, self.database)

    def fetch(self, sql: str, **parameters: Any) -> list[tuple[Any, ...]]:
        """All the rows of a query, with these values for its `$parameters`."""
        return self.database.execute(sql, parameters).fetchall()

    def batches(self, sql: str, split: Split) -> Iterator[pa.RecordBatch]:
        """The rows of a query on a split, a few megabytes at a time. No other query may run until the last."""
        return self._batches(sql, split.batch_rows())

    def map_batches[T](self, work: Callable[[pa.RecordBatch], T], sql: str, split: Split) -> Iterator[T]:
        """What `work` makes of each of `batches`, in order. It runs on several threads, and may make no query."""
        # Several batches for each thread, so that a split of middling size keeps them all at work.
        rows = min(split.batch_rows(), max(_FEWEST_SHARED_ROWS, split.record.rows // (2 * THREADS) + 1))
        return in_order(work, self._batches(sql, rows))

    def _batches(self, sql: str, rows: int) -> Iterator[pa.RecordBatch]:
        return (batch for batch in self.database.sql(sql).to_arrow_reader(rows) if len(batch))

    def upstream_figures(self) -> list[Figure]:
        """The figures of the results that the running step requires, and each split's size."""
        return figures_of({name: split.record.rows for name, split in self.splits.items()}, self.upstream)

    def upstream_absent(self) -> list[Absent]:
        """The figures that those results could not give, each with the reason."""
        return [absent for each in self.upstream if isinstance(each.outcome, Result) for absent in each.outcome.absent]

    def has_table(self, table: str) -> bool:
        """Whether the shared table of this name has been computed."""
        return table in self._tables

    def shared_table(self, name: str, sql: str) -> str:
        """The name of a table that is computed the first time that a check asks for it."""
        if name not in self._tables:
            self.database.execute(f"create temp table {name} as {sql}")
            self._tables.add(name)
        return name

    def memoize[T](self, name: str, make: Callable[[], T]) -> T:
        """A value that is made the first time that a check asks for it. Its name stands for all that it depends on."""
        if name not in self._memos:
            self._memos[name] = make()
        kept: T = self._memos[name]
        return kept

    def compared_within(self, check: str | None, *always: str) -> list[str]:
        """The columns within which a check compares rows: the mapped ones of these roles, and those of its `per`."""
        roles, per = self.contract.roles(), self.contract.settings(check).per if check else []
        for name in per:
            if name not in roles and not any(name in split.record.stored_as for split in self.splits.values()):
                raise ContractError(f"checks.{check}.per: there is no role or column '{name}'. Correct the name.")
        names = dict.fromkeys([*(role for role in always if role in roles), *per])
        return [scope_column(name, roles) for name in names]

    def use_folding(self) -> None:
        """Add the SQL function `folded`."""
        from corpus_audit.text.folding import add_folding

        self.memoize("folding", lambda: add_folding(self.database))

    def use_spans(self) -> None:
        """Add the SQL that explains why a span misses its text."""
        self.memoize("offsets", lambda: add_offset_causes(self.database))

    def findings_from_rows(self, findings: Sequence[Mapping[str, Any]] | pa.Table) -> Query:
        """A query for findings that were worked out in Python, each a mapping of `finding_columns.COLUMNS`."""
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
            context.resources.callback(context._memos.clear)
            yield context


@contextmanager
def open_stored(store: Store, manifest: Manifest) -> Iterator[CheckContext]:
    """The splits of a finished audit."""
    pin, records = store.pins.get(manifest.pin), {name: store.splits.get(key) for name, key in manifest.splits.items()}
    if not (pin and all(records.values())):
        raise MissingInputError("The rows of this audit are no longer in the store. Run the audit again.")
    contract = manifest.contract
    splits = [
        Split(contract, name, *with_types(manifest.splits[name], Typing.of(contract, record.shapes), store))
        for name, record in records.items()
        if record
    ]
    with open_context(contract, pin, splits, store) as context:
        yield context
