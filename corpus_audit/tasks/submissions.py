"""A submission's predictions, each on its row of the split. One that does not cover the split exactly is refused."""

from contextlib import suppress

from corpus_audit.contract.task_kinds import TaskKind, kinds_of
from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.specs import SkipError
from corpus_audit.engine.splits import Split, scope_column
from corpus_audit.errors import AuditError, counted, listed
from corpus_audit.store.database import identifier
from corpus_audit.store.keys import digest
from corpus_audit.tasks.kinds import task_of
from corpus_audit.tasks.submission_files import read_submission
from corpus_audit.tasks.task import OtherTaskError, Task

_EXAMPLES = 3


def predictions_of(context: CheckContext, split: Split, name: str) -> tuple[TaskKind, str]:
    """Return the kind of task that a submission answers, and a table of seq and predicted."""
    role, sent = read_submission(context, split, name)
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
    place = "place || coalesce(' (id ' || id || ')', '')"
    [(count, examples)] = context.fetch(
        f"select count(*), arg_min({place}, seq, {_EXAMPLES}) from {rows} where seq in ({wrong})"
    )
    if not count:
        return None
    return f"{counted(count, 'row')} {words.format('is' if count == 1 else 'are')}: {'; '.join(examples)}"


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
