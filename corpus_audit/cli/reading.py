"""Read a delivery into the store, for a command that then works on its rows."""

from collections.abc import Sequence

from corpus_audit import api
from corpus_audit.cli.auditing import finish
from corpus_audit.cli.screen import showing_progress
from corpus_audit.contract.schema import Contract
from corpus_audit.engine.plan import Plan
from corpus_audit.engine.steps import pin_inputs
from corpus_audit.errors import AuditError
from corpus_audit.store.home import Store
from corpus_audit.store.keys import digest
from corpus_audit.store.records import Fault


def read_delivery(contract: Contract, store: Store, purpose: str, checks: Sequence[str] = ()) -> Plan:
    """Read the splits and run these checks, outside the data set's history. The command ends here if that fails."""
    with showing_progress():
        read = api.run_unlogged(contract, store, purpose, only=["readable", *checks])
    if read.problems:
        finish(read)
    # An audit that was stored before has an older pin, which may lack a README or a reviewer's sheet.
    revision = str(read.report.revision)
    with showing_progress():
        pin = pin_inputs(contract, store, Fault.of, {contract.source: revision})
    if pin.fault or pin.revision != revision:
        raise AuditError("The delivery changed while it was being read. Try again.")
    store.pins.put(digest(pin), pin)
    return Plan(contract, digest(pin), store)
