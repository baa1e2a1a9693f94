"""Audit text data sets, dialectal Arabic first.

Names are imported on first use, because Dagster alone takes about a second to load.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from corpus_audit.garbage import few_collections

# Each library reads its switch when it is imported, and child processes inherit them.
os.environ.setdefault("DAGSTER_DISABLE_TELEMETRY", "1")
os.environ.setdefault("GX_ANALYTICS_ENABLED", "false")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_UPDATE_DOWNLOAD_COUNTS", "0")
# Else transformers sends the name of a model that has only .bin weights to a conversion service.
os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
# Mirrors of the Hub ask for a time limit of years. httpx2 cannot connect with one past 2**31 milliseconds.
_LONGEST_WAIT_S = 2_000_000
for _name in ("HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"):
    if os.environ.get(_name, "").isdecimal() and int(os.environ[_name]) > _LONGEST_WAIT_S:
        os.environ[_name] = str(_LONGEST_WAIT_S)

if TYPE_CHECKING:
    from corpus_audit.api import AuditResult, audit
    from corpus_audit.assets.definitions import build_definitions
    from corpus_audit.errors import AuditError

__all__ = ["AuditError", "AuditResult", "audit", "build_definitions"]

_MODULES = {
    "AuditError": "errors",
    "AuditResult": "api",
    "audit": "api",
    "build_definitions": "assets.definitions",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with few_collections():
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
