"""Where the splits and results of one contract at one pin are, or will be, in the store."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import chain

from corpus_audit.contract.schema import Contract
from corpus_audit.engine.context import CheckContext, open_context
from corpus_audit.engine.registry import Step, is_off, steps_of
from corpus_audit.engine.specs import CheckSpec
from corpus_audit.engine.splits import Split
from corpus_audit.engine.upstream import UpstreamResult
from corpus_audit.errors import MissingInputError
from corpus_audit.readers.splits import SplitInputs
from corpus_audit.store.home import Store
from corpus_audit.store.keys import code_digest, digest
from corpus_audit.store.records import Fault, Result, SplitRecord

APART = (
    *("name", "source", "splits", "notes", "watch", "deliveries"),
    *("submissions", "tables", "leaderboard", "classifiers", "claims"),
)
"""Keys of the contract that change only the answers of the tasks that say that they see them."""


class Plan:
    """Keys follow from the contract and the pin alone, so steps need share nothing else."""

    def __init__(self, contract: Contract, pin_key: str, store: Store) -> None:
        if not (pin := store.pins.get(pin_key)):
            raise MissingInputError("The pin is no longer in the store. Materialize `source`.")
        self.contract, self.pin_key, self.pin, self.store = contract, pin_key, pin, store
        self._keys: dict[object, str] = {}
        named: list[tuple[Iterable[str], Iterable[str]]] = [
            (contract.submissions, pin.submissions),
            (contract.tables, pin.tables),
            (contract.judges(), pin.models),
        ]
        if not pin.fault and any(set(wanted) - set(pinned) for wanted, pinned in named):
            raise MissingInputError("The contract names files that were not pinned. Materialize `source`.")

    @cached_property
    def inputs(self) -> dict[str, SplitInputs]:
        return {} if self.pin.fault else {s: SplitInputs.of(self.contract, self.pin, s) for s in self.contract.splits}

    def split_outcome(self, split: str) -> SplitRecord | Fault | None:
        return self.pin.fault or self._splits[split]

    def key(self, step: Step) -> str:
        if step.place in self._keys:
            return self._keys[step.place]
        splits = [self.inputs[split].key for split in step.spec.reads(self.contract, step.split)]
        seen = [step.spec.sees(self.contract, self.pin)]
        if step.spec.sees_source:
            source = self.pin.snapshots[self.contract.source]
            seen += [source.names, source.top, source.card, list(source.files), self.contract.splits]
        # An answer that was given without a result is not the answer with it.
        needed = [(k := self.key(other), self.store.results.has(k)) for other in self.needs(step)]
        key = digest(code_digest(), self._settings, step.place, splits, seen, needed)
        return key if needed else self._keys.setdefault(step.place, key)

    def needs(self, step: Step) -> list[Step]:
        if not (step.spec.after or step.spec.after_any):
            return []
        return [other for other in self._steps if step.reads(other) and not is_off(self.contract, other.spec.name)]

    def results(self, steps: Iterable[Step]) -> list[UpstreamResult]:
        shelf = self.store.results
        return [
            UpstreamResult(
                step.spec.name,
                step.split,
                isinstance(step.spec, CheckSpec),
                self.outcome(step),
                shelf.root if self.pin.fault else shelf.folder(self.key(step)),
            )
            for step in steps
        ]

    def inherited_fault(self, step: Step) -> Fault | None:
        outcomes = chain(
            [self.pin.fault],
            map(self.split_outcome, step.spec.reads(self.contract, step.split)),
            (self.outcome(other) for other in self.needs(step) if other.spec.gives in step.spec.after),
        )
        return next((outcome for outcome in outcomes if isinstance(outcome, Fault)), None)

    def outcome(self, step: Step) -> Result | Fault | None:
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

    @cached_property
    def _settings(self) -> str:
        """All that could change an answer. A severity or a tolerated share changes only its status."""
        judging = {"__all__": {"severity", "max_share"}}
        settings = self.contract.model_dump(
            exclude={"checks": judging, **dict.fromkeys(APART, True)}, exclude_defaults=True
        )
        checks = {name: options for name, options in settings.pop("checks", {}).items() if options}
        return digest(settings, checks)
