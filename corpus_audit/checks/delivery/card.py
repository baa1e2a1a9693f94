"""The data set card against the files."""

from corpus_audit.checks.delivery import GROUP
from corpus_audit.engine.context import CheckContext, Query
from corpus_audit.engine.specs import SkipError, check
from corpus_audit.sources.card import CARD, config_files
from corpus_audit.sources.listing import is_data
from corpus_audit.sources.split_names import same_split, split_in
from corpus_audit.store.records import Card, CardConfig


@check(
    group=GROUP,
    title="The card against the files",
    scope="all",
    uses=("source",),
    counts="statement",
    problem="of the card that the files do not bear out",
    remedy="Correct the card, or deliver the rows that it promises.",
)
def card(context: CheckContext) -> Query:
    """The splits and row counts in a data set card are those of the files."""
    if not (declared := context.source.card):
        raise SkipError("the delivery has no data set card")
    if declared.problem:
        return context.findings_from_rows([{"file": CARD, "reason": f"the card cannot be read: {declared.problem}"}])
    config = audited_config(context, declared)
    if not (config.sizes or config.patterns):
        raise SkipError("the card lists no splits")
    by_card = config_files(config, context.source.names)
    own = {name: split.record for name, split in context.splits.items() if not context.contract.is_owners(name)}
    read = {file.name: file.records + file.rejected for record in own.values() for file in record.files}
    reasons, compared, covered = [], False, set()
    for name in dict.fromkeys([*config.sizes, *by_card]):
        twins = [name] if name in own else [split for split in own if same_split(split, name)]
        files = by_card.get(name, [file.name for split in twins for file in own[split].files])
        covered.update(files)
        if not files and (name in by_card or not _has_file_for(context, name)):
            reasons.append(f"the card lists the split '{name}', and no file holds it")
        elif files and set(files) <= set(read) and (stated := config.sizes.get(name)) is not None:
            compared = True
            carved = name not in by_card and any(part.where for s in twins for part in context.contract.splits[s])
            found = sum(own[split].rows for split in twins) if carved else sum(read[file] for file in set(files))
            if found != stated:
                reasons.append(f"the card gives '{name}' {stated:,} rows, and the files hold {found:,}")
    reasons += [
        f"the files hold the split '{name}', and the card does not list it"
        for name, record in own.items()
        if not any(file.name in covered for file in record.files)
    ]
    if not (reasons or compared or by_card):
        raise SkipError("the card gives no row count for these splits")
    return context.findings_from_rows([{"file": CARD, "reason": reason} for reason in reasons])


def audited_config(context: CheckContext, declared: Card) -> CardConfig:
    """Return the contract's config; else the default one, unless the files that are read are another's."""
    if not context.contract.config:
        for config in [declared.config(None), *declared.configs.values()]:
            if any(
                set(files) & set(context.source.files) for files in config_files(config, context.source.names).values()
            ):
                return config
    return declared.config(context.contract.config)


def _has_file_for(context: CheckContext, split: str) -> bool:
    """Return whether the split is delivered, though the contract leaves it out."""
    return any(
        is_data(name) and (split in name or same_split(split_in(name) or "", split)) for name in context.source.names
    )
