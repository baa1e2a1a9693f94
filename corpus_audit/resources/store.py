"""The store as a Dagster resource."""

from collections.abc import Iterator

import dagster as dg

from corpus_audit.store.home import Store

STORE = "corpus_audit_store"


@dg.resource(description="The folder that holds splits, results and audits: CORPUS_AUDIT_HOME.")
def store_resource(context: dg.InitResourceContext) -> Iterator[Store]:
    store = Store()
    with store.workers.working(context.run.run_id if context.run else "none"):
        yield store
