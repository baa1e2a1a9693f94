"""Read a YAML file as plain values, with the line that each stands on."""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from corpus_audit.contract.consistency import Place
from corpus_audit.errors import ContractError

MAX_VALUES = 200_000


def read_yaml(path: Path) -> tuple[Any, dict[Place, int]]:
    """Return the lists, dicts and texts in a contract's file, and the line of each key and item."""
    lines: dict[Place, int] = {}
    try:
        yaml = YAML(typ="safe", pure=True)
        root = yaml.compose(path.read_text(encoding="utf-8-sig"))
        settings = _plain(yaml, root, (), lines) if root else None
    except OSError as error:
        raise ContractError(f"{path}: {error.strerror}. Check the path of the contract.") from None
    except UnicodeError:
        raise ContractError(f"{path} is not UTF-8. Save the contract as UTF-8.") from None
    except RecursionError:
        raise ContractError(f"{path} is nested too deeply, or refers to itself.") from None
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}, line {mark.line + 1}" if mark else path
        problem = getattr(error, "problem", None) or error
        raise ContractError(f"{where}: not valid YAML: {problem}. Quote a value that holds * : # or [.") from None
    return settings, lines


def _plain(yaml: YAML, node: Node, place: Place, lines: dict[Place, int]) -> Any:
    """Return a node's value, and note its line. Scalars stay text, so that 007 and 1.10 can be compared with cells."""
    lines.setdefault(place, node.start_mark.line + 1)
    if len(lines) > MAX_VALUES:
        raise YAMLError(f"it expands to more than {MAX_VALUES:,} values")
    if isinstance(node, SequenceNode):
        return [_plain(yaml, item, (*place, index), lines) for index, item in enumerate(node.value)]
    if isinstance(node, MappingNode):
        mapping, seen = {}, set()
        for key, value in node.value:
            name = str(key.value)
            if name in seen:
                raise YAMLError(f"the key '{name}' on line {key.start_mark.line + 1} is given twice")
            seen.add(name)
            lines[(*place, name)] = key.start_mark.line + 1
            # A key with no value counts as left out, unless it names something, such as a split.
            if str(value.tag).endswith(":null") and (not place or place[0] in ("columns", "spans")):
                continue
            mapping[name] = _plain(yaml, value, (*place, name), lines)
        return mapping
    if _is_typed_argument(place) and str(node.tag).endswith((":int", ":float", ":bool", ":null")):
        return yaml.constructor.construct_object(node)
    return node.value


def _is_typed_argument(place: Place) -> bool:
    """Return whether this is an expectation's argument that keeps its type, since it is not compared with cells."""
    match place:
        case ("expectations", _, "kwargs", argument, *_):
            return not str(argument).startswith(("column", "value_set", "value_pairs", "regex"))
        case _:
            return False
