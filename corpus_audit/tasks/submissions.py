"""A submission's predictions, each on its row of the split. One that does not cover the split exactly is refused."""

from contextlib import suppress

from corpus_audit.contract.task_kinds import TaskKind, kinds_of
from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.specs import SkipError
from corpus_audit.engine.splits import Split, scope_column
from corpus_audit.errors import AuditError, counted, listed
from corpus_audit.readers.attached import read_attached
from corpus_audit.readers.retyping import with_types
from corpus_audit.readers.typed.columns import Typing
from corpus_audit.store.database import identifier
from corpus_audit.store.keys import digest
from corpus_audit.store.records import SplitRecord
from corpus_audit.tasks.kinds import task_of
from corpus_audit.tasks.task import OtherTaskError, Task

_EXAMPLES = 3


def predictions_of(context: CheckContext, split: Split, name: str) -> tuple[TaskKind, str]:
    """Return the kind of task that a submission answers, and a table of seq and predicted."""
    role, sent = _read(context, split, name)
    for kind in kinds_of(context.contract.roles()):
        if kind.role == role:
            with suppress(OtherTaskError):
                return kind, _Matching(name, task_of(kind)(context, split), sent, role).predictions()
    raise SkipError(f"no task of this data set is scored against its {role}")


class _Matching:
    """A submission's rows beside the split's. One with fewer rows may have a row for each item."""

    def __init__(self, name: str, task: Task, sent: Split, role: str) -> None:
        self._name, self._task, self._sent, self._items = name, task, sent, task.items()
        column, split = sent.contract.roles()[role][0], task.split
        self._keys = _keys(task.context, split, sent, column)
        self._sent_rows = f"({sent.role_query({'cell': f'stored.{identifier(sent.record.stored_as[column])}'})})"
        self._is_by_item = bool(self._items) and sent.record.rows < split.record.rows
        self._owed_rows = split.view
        if self._is_by_item:
            self._owed_rows = f"(from {split.view} where seq in (select item from {self._items}))"

    def predictions(self) -> str:
        """Return a table of seq and predicted, or raise if a row is missing, left over or not readable."""
        task, context = self._task, self._task.context
        matches = context.shared_table(
            f"matches_{digest(self._name)}",
            f"""
            select one.seq, other.seq as sent_seq
            from {self._numbered(self._owed_rows)} one
            full join {self._numbered(self._sent_rows)} other using (key, nth)
            """,
        )
        pairs = f"""
            {matches} m join {task.split.view} own on own.seq = m.seq join {self._sent_rows} sent on sent.seq = sent_seq
        """
        prediction = task.prediction(pairs)
        table = context.shared_table(
            f"submission_{digest(self._name)}", f"select m.*, {prediction.sql} as predicted from {pairs}"
        )
        faults = {
            "{} left over": f"select sent_seq from {matches} where seq is null",
            f"{{}} {prediction.fault}": f"""
                select sent_seq from {table} semi join ({task.rows()}) using (seq) where predicted is null
            """,
        }
        if self._items and task.scores_each_item_once:
            faults["{} unlike the prediction for an earlier row with the same text"] = f"""
                select sent_seq from {table} join {self._items} using (seq)
                qualify predicted <> first(predicted) over (partition by item order by seq)
            """
        missing = f"select seq from {matches} where sent_seq is null"
        problems = [_problem(context, "of the split {} missing", task.split.view, missing)]
        problems += [_problem(context, words, self._sent_rows, wrong) for words, wrong in faults.items()]
        if any(problems):
            raise self._refusal(". ".join(filter(None, problems)))
        if self._is_by_item:
            return f"(select items.seq, predicted from {self._items} items join {table} own on own.seq = item)"
        return f"(select seq, predicted from {table})"

    def _numbered(self, rows: str) -> str:
        """Return a table of each row's seq and key, and its place among the rows with that key."""
        key = f"fingerprint(to_json([{', '.join([*self._keys.values(), 'null::varchar'])}])::varchar)"
        keyed = f"select seq, {key} as key from {rows}"
        return f"(select *, row_number() over (partition by key order by seq) as nth from ({keyed}))"

    def _refusal(self, problems: str) -> AuditError:
        [(owed,)] = self._task.context.fetch(f"select count(*) from {self._owed_rows}")
        matched = f"on {listed(self._keys)}" if self._keys else "in file order"
        return AuditError(
            f"submissions.{self._name} is not scored. It has {counted(self._sent.record.rows, 'row')} for the "
            f"{owed:,} {'items ' if self._is_by_item else ''}of '{self._task.split.name}', matched {matched}. "
            f"{problems}. Give exactly one prediction for each {'item, or for each row' if self._items else 'row'}."
        )


def _problem(context: CheckContext, words: str, rows: str, wrong: str) -> str | None:
    """Return how many of the rows are wrong and where the first are, or None if none is."""
    place = "file || ', ' || unit || ' ' || line || coalesce(' (id ' || id || ')', '')"
    [(count, examples)] = context.fetch(
        f"select count(*), arg_min({place}, seq, {_EXAMPLES}) from {rows} where seq in ({wrong})"
    )
    if not count:
        return None
    return f"{counted(count, 'row')} {words.format('is' if count == 1 else 'are')}: {'; '.join(examples)}"


def _read(context: CheckContext, split: Split, name: str) -> tuple[str, Split]:
    """Return the role that a submission predicts, and its rows, with the predictions in the place of the gold."""
    contract, submission, title = split.contract, context.contract.submissions[name], f"submissions.{name}"
    mapped = [*filter(None, [submission.column]), *(each for columns in contract.roles().values() for each in columns)]
    mapped += contract.per_names()
    record, folder = read_attached(title, submission, context.pin.submissions[name], mapped, context.store)
    if not record.rows:
        raise AuditError(f"{title} has no rows, and '{split.name}' has {split.record.rows:,}. Give one for each.")
    role, column = _predicted_column(context, split, name, record)
    if contract.spans and role == "spans":
        changed: dict[str, object] = {"spans": contract.spans.model_copy(update={"column": column})}
    else:
        is_list = isinstance(getattr(contract.columns, role), list)
        changed = {"columns": contract.columns.model_copy(update={role: [column] if is_list else column})}
    shapes = dict(split.record.shapes)
    if role == "tags":
        # A submission may write its tags as lists where the split has them between spaces, or the other way round.
        shapes.pop(column, None)
        if any((row.get(record.stored_as.get(column, column)) or "").startswith("[") for row in record.preview):
            shapes[column] = "list"
    contract = contract.model_copy(update=changed)
    return role, Split(contract, split.name, *with_types(folder.name, Typing.of(contract, shapes), context.store))


def _predicted_column(context: CheckContext, split: Split, name: str, record: SplitRecord) -> tuple[str, str]:
    """Return the role and the column of the predictions: the column that is named, the gold's, or the only other."""
    submission, roles = context.contract.submissions[name], context.contract.roles()
    role = context.contract.predicted_role(submission)
    column = submission.column or roles[role][0]
    others = [each for each in record.columns if each not in record.stored_as.values()]
    # A submission's `chosen` is a copy of its input. In CoNLL with one more column, `tags` may be a copy of the gold.
    has_more_cells = any(each.startswith("column_") and each not in split.record.columns for each in others)
    may_be_a_copy = role == "chosen" or (role == "tags" and has_more_cells)
    if column in record.stored_as and (submission.column or not may_be_a_copy):
        return role, column
    if not submission.column and len(others) == 1 and not (role == "tags" and has_more_cells):
        return role, others[0]
    golds = {kind.role: roles[kind.role][0] for kind in kinds_of(roles) if roles[kind.role][0] in record.stored_as}
    if not (submission.column or submission.predicts or others) and len(golds) == 1 and "chosen" not in golds:
        return golds.popitem()
    lacks = "column that is plainly its predictions" if column in record.stored_as else f"column '{column}'"
    raise AuditError(
        f"submissions.{name} has no {lacks}. Its columns are: {listed(record.columns, 60)}. "
        "Name the one with the predictions in `column`, or with --column."
    )


def _keys(context: CheckContext, split: Split, sent: Split, predictions: str) -> dict[str, str]:
    """Return SQL for each column that both have and that tells rows apart. Gold answers never do."""
    roles = context.contract.roles()
    by_role = {
        # A data frame with one missing id writes all the others with a decimal point.
        "id": r"regexp_replace(trim(id_{}), '^(\d+)\.0$', '\1')",
        "text": "normalized(text_{})",
        "output": "normalized(output)",
        "group": "group_id",
        **{role: role for role in ("dialect", "system", "rater")},
    }
    cells = {
        column: cell.format(index) for role, cell in by_role.items() for index, column in enumerate(roles.get(role, []))
    }
    mapped = {*roles, *(column for columns in roles.values() for column in columns)}
    per = context.contract.settings("unique_text").per
    cells |= {column: scope_column(column, roles) for column in per if column not in mapped}
    return {
        column: f"coalesce({cell}, '')"
        for column, cell in cells.items()
        if column != predictions and column in split.record.stored_as and column in sent.record.stored_as
    }
