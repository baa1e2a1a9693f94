"""Lower the row counts in the copy's data set card by the rows that were dropped."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from corpus_audit.checks.delivery.card import audited_config
from corpus_audit.engine.context import CheckContext
from corpus_audit.repair.splicing import spliced
from corpus_audit.sources.card import CARD, config_files
from corpus_audit.sources.card_schema import DEFAULT
from corpus_audit.sources.split_names import same_split
from corpus_audit.store.records import Card

CardSplit = tuple[str, str]
"""The name of a config of the card, and of one of its splits."""


def update_card(context: CheckContext, dropped: list[int], folder: Path) -> bool:
    """Edit the card in the folder for the dropped rows, given by their seq. Return whether a count was changed.

    A count that was wrong stays wrong by as much, so the copy's audit still finds it.
    """
    card, path = context.source.card, folder / CARD
    if not (card and dropped and path.exists()):
        return False
    losses = _losses(context, card, dropped)
    text = path.read_bytes().decode(errors="surrogateescape")
    start = text.find("---") + len("---")
    try:
        front_matter = YAML(typ="safe", pure=True).compose(text[start : text.find("\n---", start)])
    except YAMLError:
        return False
    counts = list(_counts(front_matter))
    # A count that an alias shares among several splits cannot change for one of them.
    uses = Counter(count.start_mark.index for _, count in counts)
    edits = []
    for split, count in counts:
        first, end = start + count.start_mark.index, start + count.end_mark.index
        if text[first:end].isdecimal() and uses[count.start_mark.index] == 1 and 0 < losses[split] <= int(count.value):
            edits.append((first, end, str(int(count.value) - losses[split])))
    path.write_bytes(spliced(text, edits).encode(errors="surrogateescape"))
    return bool(edits)


def _losses(context: CheckContext, card: Card, dropped: list[int]) -> Counter[CardSplit]:
    """Return how many rows each split of the card has lost: from the files that it names, else from its namesake."""
    counted = context.fetch(
        "select split, file, count(*) from rows where seq in (select unnest($dropped)) group by all", dropped=dropped
    )
    audited, losses = audited_config(context, card), Counter[CardSplit]()
    for config_name, config in card.configs.items():
        files = config_files(config, context.source.names)
        for name in config.sizes:
            for split, file, rows in counted:
                is_namesake = split == name if name in context.splits else same_split(split, name)
                if file in files.get(name, []) or (name not in files and config is audited and is_namesake):
                    losses[config_name, name] += rows
    return losses


def _counts(front_matter: Node) -> Iterator[tuple[CardSplit, ScalarNode]]:
    """Yield each `num_examples` under `dataset_info`, with its split."""
    for info in _entries(_fields(front_matter).get("dataset_info")):
        config = str(info["config_name"].value) if "config_name" in info else DEFAULT
        for split in _entries(info.get("splits")):
            if "name" in split and isinstance(count := split.get("num_examples"), ScalarNode):
                yield (config, str(split["name"].value)), count


def _entries(node: Node | None) -> list[Mapping[str, Node]]:
    """Return the fields of each mapping of a list, or of a lone mapping."""
    return list(map(_fields, node.value if isinstance(node, SequenceNode) else [node]))


def _fields(node: Node | None) -> Mapping[str, Node]:
    return {str(key.value): value for key, value in node.value} if isinstance(node, MappingNode) else {}
