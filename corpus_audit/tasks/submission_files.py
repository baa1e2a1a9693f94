"""Read a submission's files as a split, in which the predictions have the role of the gold answers."""

from corpus_audit.contract.task_kinds import kinds_of
from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.splits import Split
from corpus_audit.errors import AuditError, listed
from corpus_audit.readers.attached import read_attached
from corpus_audit.readers.retyping import with_types
from corpus_audit.readers.typed.columns import Typing
from corpus_audit.store.records import SplitRecord


def read_submission(context: CheckContext, split: Split, name: str) -> tuple[str, Split]:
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
    if role == "label" and split.shape("label") == "flags":
        shapes[column] = "flags"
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
