"""Put the mistakes in a contract into words, each with its key and line."""

from collections.abc import Iterator, Mapping
from typing import Any, get_args, get_origin

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from corpus_audit.contract.consistency import NEEDED, Place, ValidationIssue
from corpus_audit.contract.schema import Contract
from corpus_audit.contract.sections import Section
from corpus_audit.errors import nearest


def issues_of(error: ValidationError) -> Iterator[ValidationIssue]:
    """Yield each mistake that pydantic found in a contract."""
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
            yield ValidationIssue(place, problem_of(item))


def problem_of(item: ErrorDetails) -> str:
    """Return one of pydantic's messages as a sentence that follows the name of a key."""
    return item["msg"].removeprefix("Value error, ").replace("Input should", "this should") + "."


def _section_at(place: Place) -> type[Section]:
    """Return the class of the section at a place. List indices and users' names on the way are passed over."""
    section: type[Section] = Contract
    is_name = False
    for step in place:
        if is_name or not (field := section.model_fields.get(str(step))):
            is_name = False
            continue
        section = next(_sections_in(field.annotation))
        is_name = get_origin(field.annotation) is dict
    return section


def _sections_in(annotation: Any) -> Iterator[type[Section]]:
    if isinstance(annotation, type) and issubclass(annotation, Section):
        yield annotation
    for argument in get_args(annotation):
        yield from _sections_in(argument)


def message_of(mistake: ValidationIssue, origin: str, lines: Mapping[Place, int]) -> str:
    """Return a mistake as "FILE, line N: key: problem"."""
    # A lone part or column is validated as a list of one, whose index is not in the file.
    written: Place = ()
    for step in mistake.place:
        if isinstance(step, str) or (*written, step) in lines:
            written = (*written, step)
    line = next((lines[written[:n]] for n in range(len(written), 0, -1) if written[:n] in lines), None)
    key = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in written).lstrip(".")
    where = f"{origin}, line {line}" if line else origin
    return f"{where}: {key}: {mistake.problem}"
