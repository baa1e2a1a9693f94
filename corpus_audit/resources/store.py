"""The store as a Dagster resource."""

import dagster as dg

from corpus_audit.store.home import Store

STORE = "corpus_audit_store"


@dg.resource(description="The folder that holds splits, results and audits: CORPUS_AUDIT_HOME.")
def store_resource() -> Store:
    return Store()
