"""A data set card's front matter, read as the Hub reads it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.events import AliasEvent

from corpus_audit.sources.listing import is_data, matching
from corpus_audit.store.records import Card, CardConfig

CARD = "README.md"
_MAX_BYTES = 5_000_000
_MAX_ALIASES = 2_000


def read_card(path: Path) -> Card | None:
    """None for a README with no front matter. A card that cannot be understood says why."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        front = re.match(r"\s*---[ \t]*\n(.*?)\n---", file.read(_MAX_BYTES), re.DOTALL)
    if not front:
        return None
    licences: list[str] = []
    try:
        declared = _parse(front[1])
        named = declared.get("license") or declared.get("licenses") or []
        licences = [str(name) for name in (named if isinstance(named, list) else [named]) if name]
        if not (declared.get("configs") or declared.get("dataset_info")):
            return Card(licences=licences)
        configs, default = _configs(declared)
        return Card(licences=licences, configs=configs, default=default)
    except Exception as error:  # YAML and `datasets` raise whatever a malformed card happens to cause.
        return Card(licences=licences, problem=" ".join(str(error).split())[:300])


def class_names(features: Mapping[str, Any]) -> dict[str, list[str]]:
    """The names of each column of class ids, or of lists of them, among `datasets` features."""
    inner = {column: getattr(feature, "feature", feature) for column, feature in features.items()}
    return {column: list(map(str, feature.names)) for column, feature in inner.items() if hasattr(feature, "names")}


def _parse(text: str) -> dict[str, Any]:
    yaml = YAML(typ="safe")
    yaml.allow_duplicate_keys = True
    if "*" in text and sum(isinstance(event, AliasEvent) for event in yaml.parse(text)) > _MAX_ALIASES:
        raise ValueError(f"it has more than {_MAX_ALIASES:,} aliases")
    declared = yaml.load(text) or {}
    # Nested aliases can stand for billions of values in a few lines.
    if any(count > _MAX_BYTES // 5 for count, _ in enumerate(_values(declared))):
        raise ValueError("its aliases expand too far")
    return dict(declared)


def _values(value: Any) -> Iterator[Any]:
    pending = [value]
    while pending:
        yield (value := pending.pop())
        if isinstance(value, dict | list):
            pending.extend(value.values() if isinstance(value, dict) else value)


def _configs(declared: dict[str, Any]) -> tuple[dict[str, CardConfig], str | None]:
    from datasets.data_files import sanitize_patterns
    from datasets.info import DatasetInfosDict
    from datasets.utils.metadata import MetadataConfigs

    layouts = MetadataConfigs.from_dataset_card_data(declared)
    infos = DatasetInfosDict.from_dataset_card_data(declared)
    configs = {}
    for name in dict.fromkeys([*layouts, *infos]):
        layout, info = layouts.get(name, {}), infos.get(name)
        folder = f"{layout['data_dir'].rstrip('/')}/" if layout.get("data_dir") else ""
        patterns = sanitize_patterns(layout["data_files"]) if layout.get("data_files") else {}
        configs[str(name)] = CardConfig(
            folder=folder,
            patterns={split: [folder + pattern for pattern in listed] for split, listed in patterns.items()},
            # `datasets` turns a count that is left out into 0.
            sizes={str(split): size.num_examples or None for split, size in ((info and info.splits) or {}).items()},
            class_names=class_names((info and info.features) or layout.get("features") or {}),
        )
    default = layouts.get_default_config_name() or ("default" if "default" in configs else next(iter(configs), None))
    return configs, default and str(default)


def config_files(config: CardConfig, names: Sequence[str]) -> dict[str, list[str]]:
    """Each split's files by the card. Its patterns only choose among the source's own names, so cannot leave it."""
    return {
        split: list(dict.fromkeys(name for pattern in patterns for name in matching(pattern, names) if is_data(name)))
        for split, patterns in config.patterns.items()
    }
