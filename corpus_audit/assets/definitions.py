"""Dagster definitions for a set of contracts. Building them reads only contracts, never data or the network."""

import os
from collections.abc import Iterable, Iterator, Mapping

import dagster as dg

from corpus_audit.assets.broken import broken_definitions
from corpus_audit.assets.graph import Graph
from corpus_audit.assets.sensors import Watching
from corpus_audit.contract.consistency import ValidationIssue
from corpus_audit.contract.names import legal_names
from corpus_audit.contract.schema import Contract
from corpus_audit.engine.validation import review
from corpus_audit.operations.catalog import Catalog, Given, catalog_of, home_catalog
from corpus_audit.report.history import last_audit_in_words
from corpus_audit.resources.instance import executor
from corpus_audit.resources.store import RESOURCES
from corpus_audit.store.home import Store


def build_definitions(contracts: Given | Iterable[Given]) -> dg.Definitions:
    """Return assets, checks, a job and sensors for each contract, to merge into your own `Definitions`.

    A contract is a YAML file or a folder of them. One that has a mistake becomes an asset that says so.
    """
    given = [contracts] if isinstance(contracts, str | os.PathLike | Contract) else contracts
    return _definitions(catalog_of(given, review_with_schedule), rejection_fails_run=False, standings={})


def home_definitions(shows_standings: bool = False) -> dg.Definitions:
    """Return the definitions of the contracts in CORPUS_AUDIT_CONTRACTS, and of those that `run` has stored.

    `shows_standings` names each latest delivery in the graph. It is for a server that reloads after each audit.
    """
    store = Store()
    catalog = home_catalog(store, review_with_schedule)
    standings = {name: last_audit_in_words(store, name) for name in catalog.contracts if shows_standings}
    definitions = _definitions(catalog, rejection_fails_run=True, standings=standings)
    return dg.Definitions.merge(definitions, dg.Definitions(executor=executor()))


def review_with_schedule(contract: Contract) -> Iterator[ValidationIssue]:
    """Yield a contract's mistakes. A schedule that Dagster refuses would take every other contract down with it."""
    yield from review(contract)
    if contract.watch and contract.watch.schedule:
        try:
            dg.ScheduleDefinition(job_name="job", cron_schedule=contract.watch.schedule)
        except dg.DagsterInvalidDefinitionError:
            yield ValidationIssue(("watch", "schedule"), "this is no valid cron line. Check the range of each field.")


def _definitions(catalog: Catalog, rejection_fails_run: bool, standings: Mapping[str, str]) -> dg.Definitions:
    groups = legal_names(catalog.contracts)
    graphs = [
        Graph(catalog.contracts[name], group, rejection_fails_run, standings.get(name, ""))
        for name, group in groups.items()
    ]
    watching = [Watching(graph.contract, graph.keys) for graph in graphs if graph.contract.name in catalog.watched]
    usable = dg.Definitions(
        sensors=[sensor for each in watching for sensor in each.sensors()],
        schedules=[schedule for each in watching for schedule in each.schedules()],
        assets=[asset for graph in graphs for asset in graph.assets()],
        asset_checks=[graph.checks() for graph in graphs],
        jobs=[graph.job() for graph in graphs],
        resources=RESOURCES,
    )
    return dg.Definitions.merge(usable, *map(broken_definitions, catalog.broken)) if catalog.broken else usable
