"""The code location that `corpus-audit ui` loads."""

import dagster as dg

from corpus_audit.assets.definitions import home_definitions

defs = dg.definitions(home_definitions)
