"""An inferred contract as commented YAML."""

import io
import os
import textwrap
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from corpus_audit.contract.locations import hub_repo
from corpus_audit.contract.schema import Contract

_COMMENTS = {
    "name": "Audits under one name share a history.",
    "source": "Relative to this file. `run --source` audits another delivery under the same contract.",
    "splits": "In order: leakage is measured against the splits above.",
    "columns": "Each column's role. `corpus-audit schema` describes them all.",
    "shapes": "The columns whose cells hold a list or a chat.",
    "labels": "The class names that the data set declares.",
    "spans": "The column of spans, the text that their offsets count in, and their field names.",
    "checks": "Each check takes a severity (fail, warn or off). `corpus-audit checks` lists them.",
}
_TO_TIGHTEN = {
    "label": ("labels", "The labels that are allowed. Without a list, any label passes.", "[first, second]"),
    "dialect": ("dialects", "The tags that are allowed, each with the fewest rows owed.", "{first: 1000, second: 500}"),
}


def contract_yaml(contract: Contract, folder: Path) -> str:
    """The text of a contract file that is to lie in `folder`."""
    settings = contract.model_dump(exclude_defaults=True, exclude={"notes"})
    if not hub_repo(contract.source):
        settings["source"] = Path(os.path.relpath(contract.source, folder.resolve())).as_posix()
    settings["splits"] = {
        name: _alone(
            [
                _alone(part["files"]) if len(part) == 1 and len(part.get("files", [])) == 1 else _tidy(part)
                for part in parts
            ]
        )
        for name, parts in settings["splits"].items()
    }
    settings["columns"] = _tidy(settings["columns"])
    sections = [_comment("Inferred by `corpus-audit init`. Check it, and tighten it.")]
    sections[0] += "".join(map(_comment, contract.notes))
    sections += [_comment(_COMMENTS.get(key, "")) + _dumped({key: value}) for key, value in settings.items()]
    sections += [
        _comment(meaning) + f"# {key}: {example}\n"
        for role, (key, meaning, example) in _TO_TIGHTEN.items()
        if role in contract.roles() and key not in settings
    ]
    if "checks" not in settings:
        sections.append(_comment(_COMMENTS["checks"]) + "# checks:\n#   leakage: {max_share: 0.5}\n")
    return "\n".join(sections)


def _alone(values: Any) -> Any:
    return values[0] if isinstance(values, list) and len(values) == 1 else values


def _tidy(settings: dict[str, Any]) -> dict[str, Any]:
    return {key: value if key == "header" else _alone(value) for key, value in settings.items()}


def _comment(text: str) -> str:
    printable = "".join(character if character.isprintable() else " " for character in text)
    return "".join(f"# {line}\n" for line in textwrap.wrap(printable, 110))


def _dumped(settings: dict[str, Any]) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.width = 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(settings, text)
    return text.getvalue()
