"""A data set card's front matter, read as the Hub reads it."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.events import AliasEvent

from corpus_audit.contract.parts import Files
from corpus_audit.errors import listed
from corpus_audit.sources.card_schema import DEFAULT, ConfigEntry, FrontMatter, InfoEntry
from corpus_audit.sources.listing import format_of, is_data, matching, suffix_of
from corpus_audit.store.records import Card, CardConfig

CARD = "README.md"
_MAX_BYTES = 5_000_000
_MAX_ALIASES = 2_000
_OPTIONS: dict[str | None, tuple[str, ...]] = {
    "csv": ("header", "delimiter", "encoding"),
    "tsv": ("header", "delimiter", "encoding"),
    "json": ("field", "encoding"),
    "jsonl": ("field", "encoding"),
    "txt": ("encoding",),
}


def read_card(path: Path) -> Card | None:
    """Return None for a README with no front matter. A card that cannot be understood says why."""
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
        configs, default = _configs(FrontMatter.model_validate(declared))
        return Card(licences=licences, configs=configs, default=default)
    except ValidationError as error:
        first = error.errors()[0]
        return Card(licences=licences, problem=f"{'.'.join(map(str, first['loc']))}: {first['msg']}"[:300])
    except Exception as error:  # The YAML library raises whatever a malformed card happens to cause.
        return Card(licences=licences, problem=" ".join(str(error).split())[:300])


def reading_options(config: CardConfig, name: str) -> dict[str, Any]:
    """Return the contract's keys with which one of a config's files is read as `load_dataset` reads it."""
    kind = format_of(name)
    if suffix_of(name) == ".txt" and not config.options.keys() & {"header", "delimiter"}:
        kind = "txt"
    options: dict[str, Any] = {key: config.options[key] for key in _OPTIONS.get(kind, ()) if key in config.options}
    return options | {"format": kind} if kind == "txt" else options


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


def _configs(declared: FrontMatter) -> tuple[dict[str, CardConfig], str | None]:
    """Return each config by its name, and the name of the default one."""
    entries = {entry.config_name: entry for entry in declared.configs}
    infos = {info.config_name: info for info in declared.dataset_info}
    configs = {}
    for name in dict.fromkeys([*entries, *infos]):
        entry, info = entries.get(name, ConfigEntry(config_name=name)), infos.get(name, InfoEntry())
        folder = posixpath.normpath(entry.data_dir or ".")
        folder = "" if folder == "." else f"{folder}/"
        configs[name] = CardConfig(
            folder=folder,
            patterns={
                split: [folder + pattern.removeprefix("./") if folder else pattern for pattern in patterns]
                for split, patterns in entry.patterns().items()
            },
            sizes={split.name: split.num_examples or None for split in info.splits or []},
            class_names=info.class_names() or entry.class_names(),
            options=entry.options(),
        )
        # Settings that a contract could not have make the card unreadable.
        Files.model_validate({"files": CARD, **entry.options()})
    marked = [name for name, entry in entries.items() if entry.default or name == DEFAULT or len(entries) == 1]
    if len(marked) > 1:
        raise ValueError(f"it has several default configs: {listed(marked)}")
    return configs, next((name for name in [*marked, DEFAULT, *configs] if name in configs), None)


def config_files(config: CardConfig, names: Sequence[str]) -> dict[str, list[str]]:
    """Return each split's files by the card. Its patterns only choose among the source's own names."""
    return {
        split: list(dict.fromkeys(name for pattern in patterns for name in matching(pattern, names) if is_data(name)))
        for split, patterns in config.patterns.items()
    }
