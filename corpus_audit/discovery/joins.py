"""Join a table of texts to the file that holds their answers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from corpus_audit.contract.parts import Join
from corpus_audit.discovery import vocabulary
from corpus_audit.discovery.proposals import Weight
from corpus_audit.discovery.sampling import Sampler
from corpus_audit.discovery.tables import Table

_ANSWER_WORDS = {
    "label",
    "labels",
    "gold",
    "answer",
    "answers",
    "annotations",
    "key",
    "solution",
    "solutions",
    "references",
}
_FILLER_WORDS = {"data", "input", "inputs", "text", "texts", "questions"}
_ID_WORDS = {"id", "idx", "uid", "qid"}


def with_answers_joined(tables: Sequence[Table], sampler: Sampler) -> list[Table]:
    """The tables, with each one of texts alone joined to the file of its answers in the same folder and split."""
    neighbours: dict[object, list[Table]] = defaultdict(list)
    for table in tables:
        if table.peek.rows and table.is_opened and not table.part.lines:
            neighbours[table.name.folder, table.split].append(table)
    result = list(tables)
    for group in neighbours.values():
        answers = [table for table in group if _ANSWER_WORDS.intersection(table.name.key) and _lacks_the_text(table)]
        texts = [table for table in group if table not in answers and _has_prose(table)] if answers else []
        for each in answers:
            named_alike = [table for table in texts if _task_of(table) == _task_of(each)]
            partners = named_alike or (texts if len(answers) == 1 else [])
            if len(partners) == 1 and partners[0] in result and (joined := _joined(partners[0], each, sampler)):
                result[result.index(partners[0])] = joined
                result.remove(each)
    return result


def _task_of(table: Table) -> set[str]:
    return set(table.name.key) - _ANSWER_WORDS - _FILLER_WORDS


def _has_prose(table: Table) -> bool:
    return any(column.is_prose for column in table.peek.columns.values())


def _lacks_the_text(table: Table) -> bool:
    """Whether a table may hold answers alone: it has no sentences, or it has them under no header after an id."""
    first = next(iter(table.peek.columns.values()))
    return not _has_prose(table) or (first.name.startswith(vocabulary.UNNAMED) and not first.has_words)


def _joined(texts: Table, answers: Table, sampler: Sampler) -> Table | None:
    if texts.part.sentence_id or texts.part.files == answers.part.files:
        return None
    if texts.roles.weight > Weight.GUESSED and texts.roles.answers:
        return None
    pairing = _pairing(texts, answers, sampler)
    if pairing is None:
        return None
    settings = answers.part.model_dump(exclude_defaults=True, include=set(Join.model_fields))
    table = texts.with_settings(join=Join(**settings | pairing))
    return replace(table, peek=sampler.peek(table.part))


def _pairing(texts: Table, answers: Table, sampler: Sampler) -> dict[str, Any] | None:
    """The keys of a `join` that pair the rows: by an id that both have, named or not, or else by their order."""
    first, *others = answers.peek.columns.values()
    for column in texts.peek.columns.values():
        if not vocabulary.words_of(column.name) & _ID_WORDS:
            continue
        if answers.peek.get(column.name):
            return {"on": [column.name]}
        ids = sampler.sample(texts.part).columns[column.name].values
        if others and first.name.startswith(vocabulary.UNNAMED) and first.share(ids.__contains__) > 0.8:
            role = "reference" if others[0].is_prose else "label"
            names = [role, *(f"{role}_{number}" for number in range(2, len(others) + 1))]
            return {"on": [column.name], "header": [column.name, *names]}
    # A list of the classes has far fewer lines than there are texts.
    if answers.format == "txt" and sampler.sample(answers.part).rows >= 0.9 * sampler.sample(texts.part).rows:
        return {"header": ["label"]}
    return None
