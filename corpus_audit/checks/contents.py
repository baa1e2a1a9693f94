"""Whether each row is there, whole and identified."""

from corpus_audit.checks.hygiene import text_hygiene
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.specs import CheckGroup, SkipError, check
from corpus_audit.engine.splits import Split
from corpus_audit.store.database import literal, parquet


@check(problem="could not be read", remedy="Mend these lines and deliver the file again.", counts="line")
def readable(context: CheckContext, split: Split) -> Query:
    """Every line of a file is a well-formed row, and the split has rows. The other rows are still audited."""
    if split.record.rejected:
        return query(f"from {parquet(split.reject_files())}")
    empty = {"file": split.record.files[0].name, "reason": "the split has no rows"}
    return context.findings_from_rows([] if split.record.rows else [empty])


@check(
    problem="with a blank or missing value",
    remedy="Fill in the values, or remove the rows. Mark a split `blind` if its answers are withheld.",
    options=("max_share", "optional"),
)
def values(context: CheckContext, split: Split) -> Query:
    """No id, text or gold answer (the first reference, the label) is blank, and no mapped column is missing. A blind
    split may withhold its answers. A class id of -1 only warns.
    """
    roles, optional = context.contract.roles(), context.contract.settings("values").optional
    texts = roles["text"]
    no_text = " and ".join(f"blank(text_{index})" for index in range(len(texts)))
    blanks = [(column, f"id_{index} is null") for index, column in enumerate(roles.get("id", []))]
    blanks += [(name, no_text if name in optional else f"blank(text_{index})") for index, name in enumerate(texts)]
    blanks += [(column, "not blind and blank(reference)") for column in roles.get("reference", [])[:1]]
    blanks += [(column, "not blind and label is null and not unlabelled") for column in roles.get("label", [])]
    others = {name for columns in roles.values() for name in columns} - {name for name, _ in blanks}
    others -= {*roles.get("dialect", []), *roles.get("reference", [])}
    blanks += [(column, f"not blind and {split.lacks(column)}") for column in sorted(others)]
    reasons = ", ".join(
        f"""case when {test} then case when {split.lacks(column)} then {literal(f"the file has no column '{column}'")}
                                       else {literal(f"'{column}' is blank")} end end"""
        for column, test in blanks
    )
    return query(
        f"""
        select seq, nullif(concat_ws('; ', {reasons}), '') as blanks, blanks is null as warn_only,
               coalesce(blanks, 'the class id is -1, which stands for no label') as reason
        from {split.view}
        where {" or ".join(f"({test})" for _, test in blanks)} or (unlabelled and not blind)
        """
    )


@check(
    needs="id",
    problem="with the id of an earlier row",
    remedy="Give each row its own id. If several columns identify a row together, list them all in columns.id.",
    options=("max_share", "per"),
)
def unique_ids(context: CheckContext, split: Split) -> Query:
    """No id repeats within a split. Where a system or rater is mapped, an id may appear once for each."""
    if not split.has("id"):
        raise SkipError("the split has no id column")
    key = ", ".join(["id_key", *context.scope("unique_ids", "system", "rater")])
    return query(
        f"""
        with repeated as (
            select hash({key}) as code from {split.view} where id_key is not null group by code having count(*) > 1
        )
        select seq, min(seq) over (partition by {key}) as partner, id as value, 'the id is used earlier' as reason
        from {split.view}
        where id_key is not null and hash({key}) in (from repeated)
        qualify seq > partner
        """
    )


TABLE = CheckGroup(
    "contents",
    "Lines that could not be read, blank values, repeated ids and damaged text.",
    (readable, values, unique_ids, text_hygiene),
)
