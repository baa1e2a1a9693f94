"""A pretrained classifier against the labels, the references and the systems' outputs."""

from collections.abc import Iterator, Sequence

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.derived import model_signature, text_code
from corpus_audit.engine.specs import Measured, SkipError
from corpus_audit.engine.splits import Split
from corpus_audit.scoring.label_scores import ShareScorer
from corpus_audit.store.database import literal
from corpus_audit.store.results import Figure
from corpus_audit.tasks.classifiers.predictions import data_labels, predicted
from corpus_audit.tasks.kinds.references import References
from corpus_audit.tasks.measuring import kept_baselines, with_gains
from corpus_audit.tasks.slicing import Scores, score_figures, score_systems
from corpus_audit.tasks.submissions import predictions_of


def agreement_figures(name: str, context: CheckContext, split: Split) -> Iterator[Measured]:
    """How often a classifier gives the texts their labels and the references their targets, and its other classes."""
    rows = f"select seq, row_no, dialect, label, text, reference from {split.view}"
    for column, wanted in (("text", "lower(label)"), ("reference", _target(context))):
        scorer = ShareScorer(f"{column}_agreement", model_signature(context.pin.models[name]))
        own = f"from (select *, {wanted} as wanted from ({rows})) where wanted is not null and not blank({column})"
        if scores := _agreement(context, split, name, own, [column], scorer).get(column):
            yield from score_figures(name, None, split, scorer, scores)
            yield Figure(
                name=f"{name}.{column}s", split=split.name, value=context.fetch(f"select count(*) from ({own})")[0][0]
            )
    texts = f"select text from {split.view} where label is not null and not blank(text)"
    others = context.fetch(
        f"""
        select said, count(*) from (
            select unnest(classes) as said
            from ({texts}) join {predicted(context, name, texts)} on code = {text_code("text")}
        )
        where not list_contains($known::varchar[], said) group by all order by all
        """,
        known=[label.lower() for label in data_labels(context)],
    )
    for label, count in [(None, sum(count for _, count in others)), *others]:
        yield Figure(name=f"{name}.other_class", split=split.name, slice=label, value=count)


def baseline_styles(name: str, context: CheckContext, split: Split) -> Iterator[Measured]:
    """The style accuracy of the no-model baselines. `lookup` needs an earlier split."""
    systems = ["copy", "lookup"] if split.position else ["copy"]
    scorer = ShareScorer("style_accuracy", model_signature(context.pin.models[name]))
    scores = _agreement(
        context, split, name, _with_targets(context, References(context, split).with_baselines()), systems, scorer
    )
    return kept_baselines(context, split, scorer, scores)


def submission_style(name: str, submission: str, context: CheckContext, split: Split) -> Iterator[Measured]:
    """The style accuracy of a submission, and its gains over the baselines."""
    scorer = ShareScorer("style_accuracy", model_signature(context.pin.models[name]))
    _, table = predictions_of(context, split, submission)
    rows = f"select gold.*, predicted from ({References(context, split).rows()}) gold join {table} using (seq)"
    if not (scores := _agreement(context, split, name, _with_targets(context, rows), ["predicted"], scorer)):
        raise SkipError("no row has a target label")
    return with_gains(submission, "submission", context, split, scorer, scores["predicted"])


def _target(context: CheckContext) -> str:
    """SQL for the label that a row's reference should have, in lower case."""
    pairs = [f"when {literal(a.lower())} then {literal(b.lower())}" for a, b in context.contract.target_label.items()]
    return f"case lower(label) {' '.join(pairs)} end" if pairs else "null::varchar"


def _with_targets(context: CheckContext, rows: str) -> str:
    """SQL for the rows that have a target label, with that label as `wanted`."""
    return f"from (select *, {_target(context)} as wanted from ({rows})) where wanted is not null"


def _agreement(
    context: CheckContext, split: Split, name: str, rows: str, columns: Sequence[str], scorer: ShareScorer
) -> dict[str, Scores]:
    """For each column, how often its text gets the label in `wanted`. A blank text gets none."""
    quoted = [f'"{column}"' for column in columns]
    texts = f"from (select unnest([{', '.join(quoted)}]) as text from ({rows})) where not blank(text)"
    known = predicted(context, name, texts)
    hits = ", ".join(f"coalesce(p{n}.said = wanted and not blank({c}), false) as {c}" for n, c in enumerate(quoted))
    joins = " ".join(f"left join {known} p{n} on p{n}.code = {text_code(c)}" for n, c in enumerate(quoted))
    return score_systems(
        context,
        split,
        f"select seq, row_no, dialect, {hits} from ({rows}) {joins}",
        scorer,
        lambda batch: {column: scorer.statistics(batch[column]) for column in columns},
    )
