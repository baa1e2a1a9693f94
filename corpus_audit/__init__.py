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
