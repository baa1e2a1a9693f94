"""For `dagster dev`: the contracts in CORPUS_AUDIT_CONTRACTS, and those that `corpus-audit run` has stored."""

from corpus_audit.assets.definitions import home_definitions

defs = home_definitions()
