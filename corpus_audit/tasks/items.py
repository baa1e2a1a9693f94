"""Items: the rows that ask the same thing, and differ only in their reference or their rater."""

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.copies import text_key
from corpus_audit.engine.splits import Split, scope_column

_HAS_NO_INPUT = "blank(text) and blank(output) and blank(chosen) and coalesce(len(choices), 0) = 0"


def referenced_items(context: CheckContext, split: Split) -> str | None:
    """Return a table of each row's seq and item, if the contract lets a text recur with another reference.

    An item is named by the seq of its first row.
    """
    if "reference" not in context.contract.settings("unique_text").per:
        return None
    return _items(context, split, "referenced", [*_input_columns(context, "reference"), "label", "rater"])


def rated_items(context: CheckContext, split: Split) -> str:
    """Return a table of each row's seq and item, where the rows of an item are those of its raters."""

    def make() -> str:
        columns = _input_columns(context, "rater", "label", "score")
        [(rows, ids, inputs)] = context.fetch(
            f"select count(*), count(distinct id_key), count(distinct hash({', '.join(columns)})) from {split.view}"
        )
        # Ids that recur about as often as the texts do name the items. Others name each rater's row.
        if 2 * (rows - ids) >= rows - inputs:
            columns.append("id_key")
        return _items(context, split, "rated", columns)

    return context.memoize(f"rated items {split.name}", make)


def _input_columns(context: CheckContext, *answers: str) -> list[str]:
    """Return SQL for all that tells two inputs apart: the text, and the columns of `unique_text.per` but these."""
    left_out = [scope_column(role, context.contract.roles()) for role in answers]
    within = [
        column for column in context.compared_within("unique_text", "dialect", "system") if column not in left_out
    ]
    return [text_key(context, "normalized"), "normalized(output)", "choices", "chosen", "rejected", *within]


def _items(context: CheckContext, split: Split, name: str, columns: list[str]) -> str:
    """A row with no input is an item of its own, unless its id is among the columns."""
    is_alone = f"{_HAS_NO_INPUT} and id_key is null" if "id_key" in columns else _HAS_NO_INPUT
    return context.shared_table(
        f"{name}_items_{split.position}",
        f"""
        select seq, if(is_alone, seq, min(seq) over (partition by key)) as item
        from (select seq, hash(blind, {", ".join(columns)}) as key, {is_alone} as is_alone from {split.view})
        """,
    )
