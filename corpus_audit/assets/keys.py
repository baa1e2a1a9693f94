"""The names of one contract's assets, checks and run tags."""

import dagster as dg

from corpus_audit.contract.names import legal_names
from corpus_audit.contract.schema import Contract
from corpus_audit.engine.registry import Step, steps_of
from corpus_audit.engine.specs import PREDICTIONS, CheckSpec
from corpus_audit.resources.settings import shard_count

ONLY_TAG = "corpus-audit/only"
UNLOGGED_TAG = "corpus-audit/aside"
"""The run serves `diff`, `fix` or `score`, and leaves no trace in the history. The tag lists the earlier batches."""
NOTIFY_TAG = "corpus-audit/notify"
SOURCE_TAG = "corpus-audit/source"
"""A delivery to audit in place of the contract's source."""
COMMITS_TAG = "corpus-audit/commits"
ARRIVAL_TAG = "corpus-audit/arrival"
DATASET_TAG, DELIVERY_TAG, VERDICT_TAG = "dataset", "delivery", "verdict"
"""For people: the list of runs shows them."""


class Keys:
    """The keys of one contract's assets and checks, and the steps behind them."""

    def __init__(self, contract: Contract, group: str) -> None:
        self.group = group
        self.steps = steps_of(contract)
        self.source = dg.AssetKey([group, "source"])
        self.report = dg.AssetKey([group, "report"])
        self.verdict = dg.AssetCheckKey(self.report, "verdict")
        self.review_sheets = dg.AssetKey([group, "inputs", "review_sheets"]) if contract.review else None
        self.splits = {s: dg.AssetKey([group, "splits", legal]) for s, legal in legal_names(contract.splits).items()}
        models = {
            PREDICTIONS + name: ["predictions", legal] for name, legal in legal_names(contract.classifiers).items()
        }
        self.tables = {s.table: dg.AssetKey([group, *models.get(s.table, ["audit", s.table])]) for s in self.steps}
        shards = range(1, shard_count() + 1) if shard_count() > 1 else []
        self.shards = {
            PREDICTIONS + name: [dg.AssetKey([*self.tables[PREDICTIONS + name].path, f"shard_{n}"]) for n in shards]
            for name in contract.judges()
        }
        self.pin_tag = f"corpus-audit/pin.{group}"
        self.contract_tag = f"corpus-audit/contract.{group}"
        self.job = f"audit_{group}"
        self._checks = legal_names(step.spec.name for step in self.steps if isinstance(step.spec, CheckSpec))

    def feeding(self, table: str) -> list[dg.AssetKey]:
        """Return the assets that an audit table reads beside the splits and other tables."""
        if self.review_sheets and any("review" in step.spec.uses for step in self.steps if step.table == table):
            return [self.review_sheets]
        return self.shards.get(table, [])

    def check(self, step: Step) -> dg.AssetCheckKey:
        return dg.AssetCheckKey(self.splits[step.split] if step.split else self.source, self._checks[step.spec.name])
