"""Join a table of texts to the file that holds their answers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from corpus_audit.contract.parts import Join, Part
from corpus_audit.discovery import vocabulary
from corpus_audit.discovery.sampling import Sampler
from corpus_audit.discovery.tables import Table

_ANSWER_WORDS = {"label", "labels", "gold", "answers", "annotations", "key", "solution", "solutions"}


def with_answers_joined(tables: Sequence[Table], sampler: Sampler) -> list[Table]:
    """The tables, where a split's only texts have no answers and the only table with no text has them."""
    neighbours: dict[object, list[Table]] = defaultdict(list)
    for table in tables:
        if table.peek.rows and table.is_opened and not table.part.lines:
            neighbours[table.name.folder, table.split].append(table)
    result = list(tables)
    for group in neighbours.values():
        answers = [table for table in group if _ANSWER_WORDS.intersection(table.name.key) and not _has_prose(table)]
        texts = [table for table in group if _has_prose(table)] if len(answers) == 1 else []
        if len(texts) == 1 and (joined := _joined(texts[0], answers[0], sampler)):
            result[result.index(texts[0])] = joined
            result.remove(answers[0])
    return result


def _has_prose(table: Table) -> bool:
    return any(column.is_prose for column in table.peek.columns.values())


def _joined(texts: Table, answers: Table, sampler: Sampler) -> Table | None:
    if texts.roles.answers or texts.part.sentence_id or texts.part.files == answers.part.files:
        return None
    shared = [column.name for column in texts.peek.columns.values() if answers.peek.get(column.name)]
    on = [name for name in shared if vocabulary.words_of(name) & {"id", "idx", "uid", "qid"}][:1]
    settings = answers.part.model_dump(exclude_defaults=True, include=set(Join.model_fields))
    if on:
        join = Join(**settings, on=on)
    elif answers.part.format == "txt" and _has_as_many_rows(texts.part, answers.part, sampler):
        join = Join(**settings, header=["label"])
    else:
        return None
    table = texts.with_settings(join=join)
    return replace(table, peek=sampler.peek(table.part))


def _has_as_many_rows(texts: Part, answers: Part, sampler: Sampler) -> bool:
    """Whether the file has a line for each row that was sampled, nearly. A list of the classes has far fewer."""
    return sampler.sample(answers).rows >= 0.9 * sampler.sample(texts).rows
