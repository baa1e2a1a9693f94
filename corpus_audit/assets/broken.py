"""A contract with a mistake, in the UI: an asset that fails with the mistakes, and a sensor that tells the owner."""

import dagster as dg

from corpus_audit.assets.keys import DATASET_TAG, VERDICT_TAG
from corpus_audit.contract.names import tagged_name
from corpus_audit.contract.schema import Contract
from corpus_audit.notifications.recording import alert_owner
from corpus_audit.notifications.sending import send_due
from corpus_audit.operations.catalog import BrokenContract
from corpus_audit.sources.hashing import stamp
from corpus_audit.store.home import Store
from corpus_audit.store.keys import digest
from corpus_audit.text.escaping import markdown, one_line

_GROUP = "broken_contracts"
_HEADLINE = "the contract cannot be used"


def broken_definitions(broken: BrokenContract) -> dg.Definitions:
    """Return the asset, job and sensor that stand in for a contract that cannot be used."""
    name, dataset = tagged_name(broken.path.stem, str(broken.path)), broken.name or broken.path.stem
    mistakes = "".join(f"\n- {markdown(line, 2000)}" for line in broken.problem.splitlines())
    description = f"{markdown(broken.path.name)} cannot be used, so nothing is audited under it.\n{mistakes}"

    @dg.asset(key=[_GROUP, name], group_name=_GROUP, description=description)
    def contract() -> None:
        raise dg.Failure(broken.problem, allow_retries=False)

    tags = {DATASET_TAG: one_line(dataset), VERDICT_TAG: "broken contract"}
    job = dg.define_asset_job(f"broken_{name}", [contract], run_tags=tags, executor_def=dg.in_process_executor)

    @dg.sensor(
        name=f"broken_{name}_alert",
        job=job,
        description="Marks the contract as failed, and tells its owner.",
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def alert() -> dg.RunRequest:
        # The same mistake is news again after the file has been saved again, but not after a restart.
        occasion = digest(broken.problem, [stamp(path) for path in broken.namesakes or [broken.path]])
        owner, store = Contract.model_construct(name=dataset, notify=list(broken.owner_channels)), Store()
        body = f"{broken.problem}\nNothing is audited until this is mended."
        alert_owner(owner, store, f"broken {occasion}", _HEADLINE, body)
        send_due(owner, store)
        return dg.RunRequest(run_key=occasion)

    return dg.Definitions(assets=[contract], jobs=[job], sensors=[alert])
