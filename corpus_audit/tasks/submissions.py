"""A submission's predictions, each on its row of the split. One that does not cover the split exactly is refused."""

from corpus_audit.contract.schema import Contract
from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.splits import Split
from corpus_audit.errors import AuditError, counted, listed
from corpus_audit.readers.attached import read_attached
from corpus_audit.readers.splits import with_types
from corpus_audit.readers.typed.columns import Typing
from corpus_audit.store.keys import digest

_EXAMPLES = 3


def predictions_of(context: CheckContext, split: Split, name: str) -> tuple[str, str]:
    """The role that it predicts, and a table of seq and predicted."""
    submission, title = context.contract.submissions[name], f"submissions.{name}"
    role = context.contract.predicted_role(submission)
    sent = _read(context, split, name, role)
    keys = _keys(context.contract, split, sent, sent.contract.roles()[role][0])
    predicted = {"label": "coalesce(label, '')", "reference": "coalesce(reference, '')", "spans": "spans"}
    key = f"fingerprint(to_json([{', '.join([*keys.values(), 'null::varchar'])}])::varchar)"
    place = "file || ', ' || unit || ' ' || line || coalesce(' (id ' || id || ')', '')"
    numbered = f"select *, row_number() over (partition by key order by seq) as nth from (select seq, {key} as key"
    table = context.shared(
        f"submission_{digest(name)}",
        f"""
        select own.seq, sent.seq as sent_seq, predicted
        from ({numbered} from {split.view})) own
        full join ({numbered}, {predicted[role]} as predicted from ({sent.role_query()}))) sent using (key, nth)
        """,
    )
    faults = {
        "of the split {} missing": (split.view, f"select seq from {table} where sent_seq is null"),
        "{} left over": (f"({sent.role_query()})", f"select sent_seq from {table} where seq is null"),
        "{} not a list of spans": (f"({sent.role_query()})", f"select sent_seq from {table} where predicted is null"),
    }
    problems = []
    for words, (rows, wrong) in faults.items():
        [(count, examples)] = context.fetch(
            f"select count(*), arg_min({place}, seq, {_EXAMPLES}) from {rows} where seq in ({wrong})"
        )
        if count:
            problems.append(
                f"{counted(count, 'row')} {words.format('is' if count == 1 else 'are')}: {'; '.join(examples)}"
            )
    if problems:
        matched = f"on {listed(keys)}" if keys else "in file order"
        raise AuditError(
            f"{title} is not scored. It has {counted(sent.record.rows, 'row')} for the {split.record.rows:,} of "
            f"'{split.name}', matched {matched}. {'. '.join(problems)}. Give exactly one prediction for each row."
        )
    return role, table


def _read(context: CheckContext, split: Split, name: str, role: str) -> Split:
    """The submission under the split's roles, with its predictions in the place of the gold."""
    contract, submission, title = split.contract, context.contract.submissions[name], f"submissions.{name}"
    column = submission.column or contract.roles()[role][0]
    mapped = [column, *(each for columns in contract.roles().values() for each in columns)]
    record, folder = read_attached(title, submission, context.pin.submissions[name], mapped, context.store)
    if not record.rows:
        raise AuditError(f"{title} has no rows, and '{split.name}' has {split.record.rows:,}. Give one for each.")
    if column not in record.stored_as:
        others = [each for each in record.columns if each not in record.stored_as.values()]
        if submission.column or len(others) != 1:
            raise AuditError(
                f"{title} has no column '{column}'. Its columns are: {listed(record.columns, 60)}. "
                "Name the one with the predictions in `column`, or with --column."
            )
        column = others[0]
    if contract.spans and role == "spans":
        changed: dict[str, object] = {"spans": contract.spans.model_copy(update={"column": column})}
    else:
        changed = {"columns": contract.columns.model_copy(update={role: column if role == "label" else [column]})}
    contract = contract.model_copy(update=changed)
    typing = Typing.of(contract, split.record.shapes)
    return Split(contract, split.name, *with_types(folder.name, typing, context.store))


def _keys(contract: Contract, split: Split, sent: Split, predictions: str) -> dict[str, str]:
    """SQL for each column that both have and that tells rows apart. Gold answers never do."""
    cells = {
        # A data frame with one missing id writes all the others with a decimal point.
        "id": r"regexp_replace(trim(id_{}), '^(\d+)\.0$', '\1')",
        "text": "normalized(text_{})",
        "output": "normalized(output)",
        "group": "group_id",
        **{role: role for role in ("dialect", "system", "rater")},
    }
    return {
        column: f"coalesce({cell.format(index)}, '')"
        for role, cell in cells.items()
        for index, column in enumerate(contract.roles().get(role, []))
        if column != predictions and column in split.record.stored_as and column in sent.record.stored_as
    }
