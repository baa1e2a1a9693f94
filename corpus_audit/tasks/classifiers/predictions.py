"""What a pretrained classifier says of each text, under the data's names for its labels."""

from collections.abc import Iterator
from typing import Any

from corpus_audit.contract.classifiers import NO_LABEL
from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.derived import derived_table, loaded_model, model_signature, text_code
from corpus_audit.engine.specs import Measured
from corpus_audit.errors import AuditError, ContractError, listed
from corpus_audit.store.database import literal
from corpus_audit.store.keys import digest
from corpus_audit.store.results import Figure
from corpus_audit.text.pretrained import LABEL_SEPARATOR, Pretrained

_RARE_SHARE = 0.01


def prediction_figures(name: str, context: CheckContext) -> Iterator[Measured]:
    """Classify the texts of all splits, and count those that were too long for the model."""
    known, signature = predicted(context, name, _own_texts(context)), model_signature(context.pin.models[name])
    for split in context.splits.values():
        texts = _own_texts(context, split.view)
        [(cut,)] = context.fetch(f"select count(*) from ({texts}) join {known} on code = {text_code('text')} where cut")
        yield Figure(name=f"{name}.cut_texts", split=split.name, value=cut, signature=signature)


def classify_shard(name: str, context: CheckContext, shard: int, shards: int) -> None:
    """Classify one of several equal shares of the texts, for a worker of a cluster."""
    predicted(context, name, f"from ({_own_texts(context)}) where md5_number(text) % {shards} = {shard}")


def classified(context: CheckContext, name: str, texts: str) -> str:
    """SQL for a table of `code`, the model's own `label` and `cut`, with every `text` of the query in it."""
    pinned = context.pin.models[name]

    def classify(batch: list[str]) -> dict[str, Any]:
        labels, cuts = zip(*loaded_model(context, pinned, Pretrained).classify(batch), strict=True)
        return {"label": labels, "cut": cuts}

    # The answers of a model that decides on each label by itself never share a folder with a choice of one label.
    key = digest([pinned.commit, NO_LABEL] if NO_LABEL in pinned.labels else pinned.commit)
    try:
        if pinned.fault:
            raise AuditError(pinned.fault.message)
        columns, activity = {"label": "varchar", "cut": "boolean"}, f"Classifying with {name}"
        table = derived_table(context, context.store.predictions / key, texts, columns, classify, activity)
    except AuditError as error:
        raise type(error)(f"classifiers.{name}: {error}") from None
    return f"(select code, min(label) as label, bool_or(cut) as cut from {table} group by code)"


def predicted(context: CheckContext, name: str, texts: str) -> str:
    """As `classified`, with `classes`, the list of the data's names in lower case, and `said`, that list as a label."""
    cases = " ".join(
        f"when {literal(label)} then {literal(own)}" for label, own in _matched_labels(context, name).items()
    )
    return f"""(
        select code, cut, classes, if(len(classes) = 1, classes[1], to_json(classes)::varchar) as said from (
            select *, list_sort(list_distinct(list_transform(
                string_split(label, {literal(LABEL_SEPARATOR)}), lambda own: case own {cases} end
            ))) as classes
            from {classified(context, name, texts)}
        )
    )"""


def data_labels(context: CheckContext) -> list[str]:
    """The contract's labels, else those that the rows have, but for rare ones, which may be slips."""

    def common() -> list[str]:
        counts = context.fetch("select label, count(*) from (select unnest(labels) as label from rows) group by all")
        least = _RARE_SHARE * sum(count for _, count in counts)
        return sorted(label for label, count in counts if count >= least)

    labels = context.contract.labels or context.memoize("common labels", common)
    return list(dict.fromkeys([*labels, *context.contract.target_label.values()]))


def _own_texts(context: CheckContext, rows: str = "rows") -> str:
    columns = "text, reference" if context.contract.target_label else "text"
    return f"from (select unnest([{columns}]) as text from {rows} where label is not null) where not blank(text)"


def _matched_labels(context: CheckContext, name: str) -> dict[str, str]:
    """The data's name for each of the model's labels.

    Either side may have labels that the other lacks. If both have, they are probably named differently.
    """
    model = context.pin.models[name]
    given = {label.lower(): own for label, own in context.contract.classifiers[name].labels.items()}
    names = {label: given.get(label.lower(), label).lower() for label in model.labels}
    wanted = {label.lower() for label in data_labels(context)}
    if names.get(NO_LABEL) not in wanted and any(split.has_label_lists for split in context.splits.values()):
        names.pop(NO_LABEL, None)  # Among lists of labels, it is the empty list.
    offered = set(names.values())
    unmatched = {own for label, own in names.items() if label.lower() not in given} - wanted
    is_misspelt = bool(given.keys() - {label.lower() for label in model.labels})
    if wanted and not model.fault and ((wanted - offered and unmatched) or not wanted & offered or is_misspelt):
        raise ContractError(
            f"classifiers.{name}: the model's labels, {listed(model.labels)}, cannot be matched to the data's, "
            f"{listed(data_labels(context))}. Map them with `labels: {{{model.labels[0]}: ...}}`."
        )
    return names
