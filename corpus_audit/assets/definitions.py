"""Dagster definitions for a set of contracts. Building them reads only contracts, never data or the network."""

import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import dagster as dg
from pydantic import ValidationError

from corpus_audit.assets.graph import Graph
from corpus_audit.assets.sensors import Watching
from corpus_audit.contract.consistency import ValidationIssue
from corpus_audit.contract.loading import SUFFIXES, load_contract
from corpus_audit.contract.names import legal_names, tagged_name
from corpus_audit.contract.schema import Contract
from corpus_audit.engine.registry import review
from corpus_audit.errors import ContractError
from corpus_audit.resources.instance import executor
from corpus_audit.resources.store import STORE, store_resource
from corpus_audit.store.home import Store
from corpus_audit.text.escaping import markdown

Given = str | os.PathLike[str] | Contract


def build_definitions(contracts: Given | Iterable[Given]) -> dg.Definitions:
    """Assets, checks, a job and sensors for each contract, to merge into your own `Definitions`.

    A contract is a YAML file or a folder of them. One that has a mistake becomes an asset that says so.
    """
    given = [contracts] if isinstance(contracts, str | os.PathLike | Contract) else contracts
    contracts, broken = _loaded(given)
    return _definitions(contracts, broken, watched=contracts)


def home_definitions() -> dg.Definitions:
    """The contracts in CORPUS_AUDIT_CONTRACTS, and those that `corpus-audit run` has stored."""
    contracts, broken = _loaded(contract_files())
    listed = list(contracts)
    for path in Store().contract_files():
        try:
            stored = Contract.model_validate_json(path.read_bytes())
            contracts.setdefault(stored.name, stored)
        except ValidationError:
            broken[path] = f"{path} is damaged. Run the audit again, or delete the file."
    return dg.Definitions.merge(_definitions(contracts, broken, listed), dg.Definitions(executor=executor()))


def contract_folders() -> list[Path]:
    setting = os.environ.get("CORPUS_AUDIT_CONTRACTS")
    folders = setting.split(os.pathsep) if setting else ["contracts"] * Path("contracts").is_dir()
    return [Path(folder).expanduser().resolve() for folder in folders]


def contract_files() -> list[Path]:
    return [path for path in _expanded(contract_folders()) if isinstance(path, Path)]


def _loaded(given: Iterable[Given]) -> tuple[dict[str, Contract], dict[Path, str]]:
    contracts: dict[str, Contract] = {}
    broken: dict[Path, str] = {}
    for item in _expanded(given):
        try:
            contract = item if isinstance(item, Contract) else load_contract(item, _review)
            if contracts.setdefault(contract.name, contract) != contract:
                raise ContractError(f"Two contracts are called '{contract.name}'. Rename one.")
        except ContractError as error:
            if isinstance(item, Contract):
                raise
            broken[item] = str(error)
    return contracts, broken


def _review(contract: Contract) -> Iterator[ValidationIssue]:
    """A schedule that Dagster refuses would otherwise take every contract down with it."""
    yield from review(contract)
    if contract.watch and contract.watch.schedule:
        try:
            dg.ScheduleDefinition(job_name="job", cron_schedule=contract.watch.schedule)
        except dg.DagsterInvalidDefinitionError:
            yield ValidationIssue(("watch", "schedule"), "this is no valid cron line. Check the range of each field.")


def _expanded(given: Iterable[Given]) -> Iterator[Contract | Path]:
    for item in given:
        if isinstance(item, Contract):
            yield item
        elif (path := Path(item).expanduser().resolve()).is_dir():
            # Not its subfolders: they may hold deliveries, and a contract in a delivery is never obeyed.
            yield from sorted(file for file in path.glob("[!.]*") if file.suffix.lower() in SUFFIXES)
        else:
            yield path


def _definitions(contracts: dict[str, Contract], broken: dict[Path, str], watched: Collection[str]) -> dg.Definitions:
    graphs = [Graph(contracts[name], group) for name, group in legal_names(contracts).items()]
    watching = [Watching(graph.contract, graph.keys) for graph in graphs if graph.contract.name in watched]
    return dg.Definitions(
        sensors=[sensor for each in watching for sensor in each.sensors()],
        schedules=[schedule for each in watching for schedule in each.schedules()],
        assets=[*(asset for graph in graphs for asset in graph.assets()), *map(_broken, broken, broken.values())],
        asset_checks=[graph.checks() for graph in graphs],
        jobs=[dg.define_asset_job(graph.keys.job, graph.selection(), executor_def=executor()) for graph in graphs],
        resources={STORE: store_resource},
    )


def _broken(path: Path, problem: str) -> dg.AssetsDefinition:
    key = dg.AssetKey(["broken_contracts", tagged_name(path.stem, str(path))])

    @dg.asset(key=key, group_name="broken_contracts", description=markdown(problem, 2000))
    def broken_contract() -> None:
        raise dg.Failure(problem, allow_retries=False)

    return broken_contract
