"""The store, and the context that a run's tables share, as Dagster resources."""

from collections.abc import Iterator
from contextlib import closing

import dagster as dg

from corpus_audit.engine.shared_context import SharedContext
from corpus_audit.store.home import Store

STORE, CONTEXT = "corpus_audit_store", "corpus_audit_context"


@dg.resource(description="The folder that holds splits, results and audits: CORPUS_AUDIT_HOME.")
def store_resource(context: dg.InitResourceContext) -> Iterator[Store]:
    store = Store()
    with store.workers.working(context.run.run_id if context.run else "none"):
        yield store


# It needs the store so that it is closed first, while the run still counts as at work.
@dg.resource(description="The open database of the tables that run in one process.", required_resource_keys={STORE})
def context_resource() -> Iterator[SharedContext]:
    with closing(SharedContext()) as shared:
        yield shared


RESOURCES = {STORE: store_resource, CONTEXT: context_resource}
