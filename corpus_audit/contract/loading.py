"""Read a contract from YAML, and name each mistake with its line."""

import glob
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from corpus_audit.contract.classifiers import Classifier
from corpus_audit.contract.consistency import NEEDED, Place, ValidationIssue, inconsistencies
from corpus_audit.contract.content import Embeddings
from corpus_audit.contract.locations import absolute
from corpus_audit.contract.parts import Files
from corpus_audit.contract.schema import Contract
from corpus_audit.contract.scoring import FLORES
from corpus_audit.contract.sections import Section
from corpus_audit.contract.taxonomy import BUILT_IN
from corpus_audit.errors import ContractError, nearest

SUFFIXES = (".yaml", ".yml")
WithModel = TypeVar("WithModel", Classifier, Embeddings)
MAX_VALUES = 200_000

Review = Callable[[Contract], Iterable[ValidationIssue]]


def load_contract(path: Path, review: Review) -> Contract:
    """The contract in a file. `review` finds the mistakes that only a higher layer can see."""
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
    return make_contract(settings, path.parent, review, str(path), lines)


def make_contract(
    settings: Any, base: Path, review: Review, origin: str = "The contract", lines: Mapping[Place, int] | None = None
) -> Contract:
    """The contract that these settings describe, with its sources made absolute."""
    if not isinstance(settings, Mapping):
        raise ContractError(f"{origin} must hold the keys name, source, splits and columns.")
    try:
        contract = Contract.model_validate(settings)
        mistakes = list(inconsistencies(contract)) or list(review(contract))
    except ValidationError as error:
        mistakes = list(_mistakes(error))
    if mistakes:
        raise ContractError("\n".join(_located(mistake, origin, lines or {}) for mistake in mistakes[:10]))
    return _anchored(contract, base)


def _anchored(contract: Contract, base: Path) -> Contract:
    """With paths that hold from any working directory."""
    splits = {
        name: [part.model_copy(update={"source": part.source and absolute(part.source, base)}) for part in parts]
        for name, parts in contract.splits.items()
    }
    changed: dict[str, Any] = {"source": contract.source and absolute(contract.source, base), "splits": splits}
    if contract.watch and contract.watch.inbox:
        changed["watch"] = contract.watch.model_copy(update={"inbox": absolute(contract.watch.inbox, base)})
    for key in ("submissions", "tables"):
        if attached := getattr(contract, key):
            changed[key] = {name: _under(files, base) for name, files in attached.items()}
    if names := contract.pretrained():
        changed["classifiers"] = contract.classifiers | {n: _with_model(contract.classifiers[n], base) for n in names}
    if contract.embeddings:
        changed["embeddings"] = _with_model(contract.embeddings, base)
    for key in ("glossary", "waivers"):
        if name := getattr(contract, key):
            changed[key] = absolute(name, base)
    if contract.review:
        sheets = _under(Files(files=contract.review.sheets), base).files
        changed["review"] = contract.review.model_copy(update={"sheets": sheets})
    if contract.benchmarks:
        changed["benchmarks"] = {
            name: benchmark.model_copy(update={"source": absolute(benchmark.source, base)})
            for name, benchmark in contract.benchmarks.items()
        }
    if contract.spans and (taxonomy := contract.spans.taxonomy):
        taxonomy = taxonomy.lower() if taxonomy.lower() in BUILT_IN else absolute(taxonomy, base)
        changed["spans"] = contract.spans.model_copy(update={"taxonomy": taxonomy})
    if contract.spbleu not in (None, FLORES):
        changed["spbleu"] = absolute(str(contract.spbleu), base)
    return contract.model_copy(update=changed)


def _with_model(section: WithModel, base: Path) -> WithModel:
    """A model that is a local folder gets its absolute path. A Hub id stays as it is."""
    if section.model.startswith((".", "/", "~")) or (base / section.model).is_dir():
        return section.model_copy(update={"model": absolute(section.model, base)})
    return section


def _under(files: Files, base: Path) -> Files:
    def path(name: str) -> str:
        exact = base.resolve() / Path(name).expanduser()
        return str(exact if exact.exists() else glob.escape(str(base.resolve())) / Path(name).expanduser())

    lines = {column: path(name) for column, name in files.lines.items()}
    return files.model_copy(update={"files": list(map(path, files.files)), "lines": lines})


def _plain(yaml: YAML, node: Node, place: Place, lines: dict[Place, int]) -> Any:
    """Lists, dicts and text. Scalars stay as typed, so that 007 and 1.10 can be compared with cells."""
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
    is_argument = place[:1] == ("expectations",) and place[2:3] == ("kwargs",) and len(place) > 3
    compared_with_cells = is_argument and str(place[3]).startswith(("column", "value_set", "value_pairs", "regex"))
    if is_argument and not compared_with_cells and str(node.tag).endswith((":int", ":float", ":bool", ":null")):
        return yaml.constructor.construct_object(node)
    return node.value


def _mistakes(error: ValidationError) -> Iterator[ValidationIssue]:
    # A misspelt key also shows as a missing one, so it goes first.
    for item in sorted(error.errors(), key=lambda item: item["type"] != "extra_forbidden"):
        place = tuple(item["loc"])
        if item["type"] == "extra_forbidden":
            section = _section_at(place[:-1])
            yield ValidationIssue(place, f"unknown key '{place[-1]}'. {nearest(str(place[-1]), section.model_fields)}")
        elif item["type"] == "missing":
            yield ValidationIssue(place, NEEDED)
        elif item["type"] in ("model_type", "dict_type"):
            yield ValidationIssue(place, "write this as keys and values, such as {key: value}.")
        elif item["type"] in ("too_short", "string_too_short"):
            yield ValidationIssue(place, "this is empty. Give it a value.")
        else:
            problem = item["msg"].removeprefix("Value error, ").replace("Input should", "this should")
            yield ValidationIssue(place, f"{problem}.")


def _section_at(place: Place) -> type[Section]:
    section: type[Section] = Contract
    is_name = False
    for step in place:
        if is_name or not (field := section.model_fields.get(str(step))):
            is_name = False
            continue
        kinds = [field.annotation]
        for kind in kinds:
            kinds += get_args(kind)
        section = next(kind for kind in kinds if isinstance(kind, type) and issubclass(kind, Section))
        is_name = get_origin(field.annotation) is dict
    return section


def _located(mistake: ValidationIssue, origin: str, lines: Mapping[Place, int]) -> str:
    # A lone part or column is validated as a list of one, whose index is not in the file.
    written: Place = ()
    for step in mistake.place:
        if isinstance(step, str) or (*written, step) in lines:
            written = (*written, step)
    line = next((lines[written[:n]] for n in range(len(written), 0, -1) if written[:n] in lines), None)
    key = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in written).lstrip(".")
    return f"{origin}{f', line {line}' if line else ''}: {key}: {mistake.problem}"
