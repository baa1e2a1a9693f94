"""The code location that `corpus-audit ui` loads."""

import dagster as dg

from corpus_audit.assets.definitions import home_definitions


@dg.definitions
def defs() -> dg.Definitions:
    return home_definitions(shows_standings=True)
