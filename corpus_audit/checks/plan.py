"""Where the splits and results of one contract at one pin are, or will be, in the store."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from corpus_audit.checks.catalogue import Step
from corpus_audit.checks.corpus import Corpus, open_corpus
from corpus_audit.checks.roles import Split
from corpus_audit.contract.schema import Contract
from corpus_audit.errors import MissingInputError
from corpus_audit.readers.splits import SplitInputs
from corpus_audit.store.home import Store
from corpus_audit.store.keys import code_digest, digest
from corpus_audit.store.records import Fault, Result, SplitRecord

APART = ("name", "source", "splits", "notes", "watch", "deliveries")
"""Keys of the contract that change only the answers of the tasks that say that they see them."""


class Plan:
    """Keys follow from the contract and the pin alone, so steps need share nothing else."""

    def __init__(self, contract: Contract, pin_key: str, store: Store) -> None:
        if not (pin := store.pins.get(pin_key)):
            raise MissingInputError("The pin is no longer in the store. Materialize `source`.")
        self.contract, self.pin_key, self.pin, self.store = contract, pin_key, pin, store

    @cached_property
    def inputs(self) -> dict[str, SplitInputs]:
        return {} if self.pin.fault else {s: SplitInputs(self.contract, self.pin, s) for s in self.contract.splits}

    def split_outcome(self, split: str) -> SplitRecord | Fault | None:
        return self.pin.fault or self._splits[split]

    def key(self, step: Step) -> str:
        splits = [self.inputs[split].key for split in step.task.reads(self.contract, step.split)]
        source = self.pin.snapshots[self.contract.source]
        seen = [source.names, source.top, source.card, list(source.files), self.contract.splits]
        task = [step.table, step.task.name, step.split]
        more = [getattr(holder, name, None) for name in step.task.sees for holder in (self.contract, self.pin)]
        return digest(code_digest(), self._settings, task, splits, seen if step.task.sees_source else None, more)

    def inherited_fault(self, step: Step) -> Fault | None:
        outcomes = map(self.split_outcome, step.task.reads(self.contract, step.split))
        return next((outcome for outcome in outcomes if isinstance(outcome, Fault)), None)

    def outcome(self, step: Step) -> Result | Fault | None:
        return self.inherited_fault(step) or self.store.results.outcome(self.key(step))

    @contextmanager
    def corpus(self) -> Iterator[Corpus]:
        splits = [
            Split(self.contract, name, record, self.store.splits.folder(self.inputs[name].key))
            for name in self.contract.splits
            if isinstance(record := self.split_outcome(name), SplitRecord)
        ]
        with open_corpus(self.contract, self.pin, splits, self.store) as corpus:
            yield corpus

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
