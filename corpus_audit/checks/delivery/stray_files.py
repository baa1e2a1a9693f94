"""Files that no split claims."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath

from corpus_audit.checks.delivery import GROUP
from corpus_audit.checks.delivery.card import audited_config
from corpus_audit.contract.check_settings import Options
from corpus_audit.contract.sections import Names
from corpus_audit.engine.context import CheckContext, Query
from corpus_audit.engine.specs import check, measure
from corpus_audit.sources.card import CARD, config_files
from corpus_audit.sources.listing import matching, may_be_data
from corpus_audit.store.records import Card
from corpus_audit.store.results import Unaudited

_UNCLAIMED = "no split claims it"
_MAX_NAMED = 10
"""Past this many like files in a folder, they are named together."""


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
    """Every file that may hold data belongs to a split, so that none goes unaudited. Documents, code, media and the
    files of a card's other configs are not counted.
    """
    strays = [name for name, reason in _unread_files(context).items() if reason == _UNCLAIMED]
    return context.findings_from_rows(
        [{"file": name, "reason": "no split claims the file, so it was not audited"} for name in strays]
    )


@measure(group=GROUP, parent_check="stray_files", scope="all", uses=("source",))
def unaudited_files(context: CheckContext) -> Iterator[Unaudited]:
    """Yield every file of the delivery that was not read, with the reason."""
    alike: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name, reason in _unread_files(context).items():
        path = PurePosixPath(name)
        alike[str(path.with_name(f"*{path.suffix}")), reason].append(name)
    for (pattern, reason), names in alike.items():
        if len(names) > _MAX_NAMED:
            yield Unaudited(kind="file", name=f"{pattern} ({len(names):,} files)", reason=reason, count=len(names))
        else:
            yield from (Unaudited(kind="file", name=name, reason=reason) for name in names)


def _unread_files(context: CheckContext) -> dict[str, str]:
    """Return the reason for each file that no split reads."""
    source, card = context.source, context.source.card or Card()
    excused: dict[str, str] = {}
    audited = audited_config(context, card)
    for config_name, config in card.configs.items():
        if config is not audited:
            names = [name for files in config_files(config, source.names).values() for name in files]
            if config.folder and not audited.folder.startswith(config.folder):
                names += [name for name in source.names if name.startswith(config.folder)]
            excused |= dict.fromkeys(names, f"it belongs to the config '{config_name}'")
    for pattern in context.options(StrayFilesOptions).ignore:
        excused |= dict.fromkeys(matching(pattern, source.names, source.top), "the contract ignores it")
    return {
        name: excused.get(name) or (_UNCLAIMED if may_be_data(name) else "it is not a file of data")
        for name in source.names
        if name not in source.files and not (name == CARD and source.card)
    }
