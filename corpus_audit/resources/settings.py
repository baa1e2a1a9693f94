"""Whether audits run on a cluster. It is chosen by the environment, which must be the same on every machine."""

import os
from importlib.util import find_spec

from corpus_audit.errors import AuditError

BROKER, POSTGRES, SHARDS = "CORPUS_AUDIT_BROKER", "CORPUS_AUDIT_POSTGRES", "CORPUS_AUDIT_SHARDS"
MAX_SHARDS = 256


def is_cluster() -> bool:
    given = [name for name in (BROKER, POSTGRES) if os.environ.get(name)]
    if len(given) == 1:
        raise AuditError(f"A cluster needs both {BROKER} and {POSTGRES}, and only {given[0]} is set.")
    if given and not (find_spec("dagster_celery") and find_spec("dagster_postgres")):
        raise AuditError('A cluster needs its extra. In the clone of corpus-audit, run: pip install ".[cluster]"')
    return bool(given)


def shard_count() -> int:
    """Into how many steps a classifier's texts are split."""
    setting = os.environ.get(SHARDS) or "1"
    if not (setting.isdecimal() and 1 <= int(setting) <= MAX_SHARDS):
        raise AuditError(f"{SHARDS} is '{setting}'. Write a number from 1 to {MAX_SHARDS}.")
    return int(setting)
