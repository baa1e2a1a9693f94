"""Files of data that no split claims."""

from corpus_audit.checks.delivery import GROUP
from corpus_audit.checks.delivery.card import audited_config
from corpus_audit.contract.check_settings import Options
from corpus_audit.contract.sections import Names
from corpus_audit.engine.context import CheckContext, Query
from corpus_audit.engine.specs import (
    check,
)
from corpus_audit.sources.card import config_files
from corpus_audit.sources.listing import is_data, matching
from corpus_audit.store.records import Card


class StrayFilesOptions(Options):
    ignore: Names = []
    """Files or globs that no split needs to claim."""


@check(
    group=GROUP,
    title="Files that were not audited",
    scope="all",
    uses=("source",),
    severity="warn",
    counts="file",
    problem="of data that no split claims",
    remedy="Deliver all the data under the agreed file names, and remove what is not part of it.",
    advice="Add each file to a split, or list it under `stray_files: {ignore: [...]}`.",
    options=StrayFilesOptions,
)
def stray_files(context: CheckContext) -> Query:
    """Every data file of the delivery belongs to a split, so that none goes unaudited. The files of a card's other
    configs are not counted.
    """
    source, card = context.source, context.source.card or Card()
    claimed = set(source.files)
    for pattern in context.options(StrayFilesOptions).ignore:
        claimed.update(matching(pattern, source.names, source.top))
    for config in card.configs.values():
        if config is not audited_config(context, card):
            claimed.update(*config_files(config, source.names).values())
            claimed.update(name for name in source.names if config.folder and name.startswith(config.folder))
    strays = [name for name in source.names if is_data(name) and name not in claimed]
    return context.findings_from_rows(
        [{"file": name, "reason": "no split claims the file, so it was not audited"} for name in strays]
    )
