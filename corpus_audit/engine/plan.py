"""Where the splits and results of one contract at one pin are, or will be, in the store."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import chain

from corpus_audit.contract.schema import Contract
from corpus_audit.engine.context import CheckContext, open_context
from corpus_audit.engine.inputs import declared_inputs
from corpus_audit.engine.plugins import registry
from corpus_audit.engine.registry import Step, steps_of
from corpus_audit.engine.specs import CheckSpec
from corpus_audit.engine.splits import Split
from corpus_audit.engine.upstream import UpstreamResult
from corpus_audit.errors import MissingInputError
from corpus_audit.readers.split_inputs import SplitInputs
from corpus_audit.store.home import Store
from corpus_audit.store.keys import digest
from corpus_audit.store.records import Fault, SplitRecord
from corpus_audit.store.results import Result


class Plan:
    """Keys follow from the contract and the pin alone, so steps need share nothing else."""

    def __init__(self, contract: Contract, pin_key: str, store: Store) -> None:
        if not (pin := store.pins.get(pin_key)):
            raise MissingInputError("The pin is no longer in the store. Materialize `source`.")
        self.contract, self.pin_key, self.pin, self.store = contract, pin_key, pin, store
        self._own_keys: dict[object, str] = {}
        self._upstream: dict[object, list[Step]] = {}
        named: list[tuple[Iterable[str], Iterable[str]]] = [
            (contract.submissions, pin.submissions),
            (contract.tables, pin.tables),
            (contract.benchmarks, pin.benchmarks),
            (contract.pretrained(), pin.models),
        ]
        if not pin.fault and any(set(wanted) - set(pinned) for wanted, pinned in named):
            raise MissingInputError("The contract names files that were not pinned. Materialize `source`.")

    @cached_property
    def inputs(self) -> dict[str, SplitInputs]:
        return {} if self.pin.fault else {s: SplitInputs.of(self.contract, self.pin, s) for s in self.contract.splits}

    def split_outcome(self, split: str) -> SplitRecord | Fault | None:
        return self.pin.fault or self._splits[split]

    def key(self, step: Step) -> str:
        """A hash of all that the step's answer depends on: the code, its splits, what it uses and what it requires."""
        if step.place not in self._own_keys:
            splits = step.spec.reads(self.contract, step.split)
            used = declared_inputs(step.spec, self.contract, self.pin).cache_inputs(splits)
            rows = [self.inputs[split].key for split in splits]
            self._own_keys[step.place] = digest(registry().code, step.place, rows, used, self.waived(step))
        if not step.spec.reads_results:
            return self._own_keys[step.place]
        # An answer that was given without an optional result is not the answer with it.
        upstream = [(key := self.key(other), self.store.results.has(key)) for other in self.upstream_steps(step)]
        return digest(self._own_keys[step.place], upstream)

    def waived(self, step: Step) -> list[str]:
        """The ids of the findings of this step's check that the owner has waived."""
        if not isinstance(step.spec, CheckSpec):
            return []
        return sorted(waiver.finding for waiver in self.pin.waivers if waiver.check == step.spec.name)

    def reads_private(self, step: Step) -> bool:
        """Whether the step reads a private split, or any benchmark where one is private."""
        reads_benchmarks = any(name.startswith("benchmarks") for name in step.spec.uses)
        if reads_benchmarks and any(benchmark.private for benchmark in self.contract.benchmarks.values()):
            return True
        return any(map(self.contract.is_private, step.spec.reads(self.contract, step.split)))

    def upstream_steps(self, step: Step) -> list[Step]:
        """The steps whose results this one reads."""
        if not step.spec.reads_results:
            return []
        if step.place not in self._upstream:
            read = filter(step.reads, self._steps)
            self._upstream[step.place] = [other for other in read if not other.is_off(self.contract)]
        return self._upstream[step.place]

    def results(self, steps: Iterable[Step]) -> list[UpstreamResult]:
        results = self.store.results
        return [
            UpstreamResult(
                step.spec.name,
                step.split,
                isinstance(step.spec, CheckSpec),
                self.outcome(step),
                results.root if self.pin.fault else results.folder(self.key(step)),
            )
            for step in steps
        ]

    def inherited_fault(self, step: Step) -> Fault | None:
        """The first fault of the pin, of a split that the step reads, or of a result that it requires."""
        outcomes = chain(
            [self.pin.fault],
            map(self.split_outcome, step.spec.reads(self.contract, step.split)),
            (self.outcome(other) for other in self.upstream_steps(step) if other.spec.provides in step.spec.requires),
        )
        return next((outcome for outcome in outcomes if isinstance(outcome, Fault)), None)

    def outcome(self, step: Step) -> Result | Fault | None:
        """The step's stored result or its fault. None if it has not run."""
        return self.inherited_fault(step) or self.store.results.outcome(self.key(step))

    @contextmanager
    def context(self) -> Iterator[CheckContext]:
        splits = [
            Split(self.contract, name, record, self.store.splits.folder(self.inputs[name].key))
            for name in self.contract.splits
            if isinstance(record := self.split_outcome(name), SplitRecord)
        ]
        with open_context(self.contract, self.pin, splits, self.store) as context:
            yield context

    @cached_property
    def _steps(self) -> list[Step]:
        return steps_of(self.contract)

    @cached_property
    def _splits(self) -> dict[str, SplitRecord | Fault | None]:
        return {name: self.store.splits.outcome(inputs.key) for name, inputs in self.inputs.items()}
