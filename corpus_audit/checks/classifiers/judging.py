"""A pretrained classifier against the labels, the references and the systems' outputs."""

from collections.abc import Iterator, Sequence

from corpus_audit.checks.classifiers.predictions import CODE, data_labels, predicted, signature
from corpus_audit.checks.corpus import Corpus
from corpus_audit.checks.kinds import Measured, SkipError
from corpus_audit.checks.roles import Split
from corpus_audit.checks.scores.golds import References
from corpus_audit.checks.scores.measuring import kept_baselines, with_gains
from corpus_audit.checks.scores.slicing import Scores, score_figures, score_systems
from corpus_audit.checks.scores.submissions import predictions_of
from corpus_audit.metrics.label_scores import ShareScorer
from corpus_audit.store.database import literal
from corpus_audit.store.records import Figure


def agreement_figures(name: str, corpus: Corpus, split: Split) -> Iterator[Measured]:
    rows = f"select seq, row_no, dialect, label, text, reference from {split.view}"
    for column, wanted in (("text", "lower(label)"), ("reference", _target(corpus))):
        scorer = ShareScorer(f"{column}_agreement", signature(corpus, name))
        own = f"from (select *, {wanted} as wanted from ({rows})) where wanted is not null and not blank({column})"
        if scores := _agreement(corpus, split, name, own, [column], scorer).get(column):
            yield from score_figures(name, None, split, scorer, scores)
            yield Figure(
                name=f"{name}.{column}s", split=split.name, value=corpus.fetch(f"select count(*) from ({own})")[0][0]
            )
    texts = f"select text from {split.view} where label is not null and not blank(text)"
    others = corpus.fetch(
        f"""
        select said, count(*) from ({texts}) join {predicted(corpus, name, texts)} on code = {CODE.format("text")}
        where not list_contains($known::varchar[], said) group by all order by all
        """,
        known=[label.lower() for label in data_labels(corpus)],
    )
    for label, count in [(None, sum(count for _, count in others)), *others]:
        yield Figure(name=f"{name}.other_class", split=split.name, slice=label, value=count)


def baseline_styles(name: str, corpus: Corpus, split: Split) -> Iterator[Measured]:
    systems, scorer = (
        ["copy", "lookup"][: 1 + bool(split.position)],
        ShareScorer("style_accuracy", signature(corpus, name)),
    )
    scores = _agreement(
        corpus, split, name, _aimed(corpus, References(corpus, split).with_baselines()), systems, scorer
    )
    return kept_baselines(corpus, split, scorer, scores)


def submission_style(name: str, submission: str, corpus: Corpus, split: Split) -> Iterator[Measured]:
    scorer, table = ShareScorer("style_accuracy", signature(corpus, name)), predictions_of(corpus, split, submission)[1]
    rows = f"select gold.*, predicted from ({References(corpus, split).rows()}) gold join {table} using (seq)"
    if not (scores := _agreement(corpus, split, name, _aimed(corpus, rows), ["predicted"], scorer)):
        raise SkipError("no row has a target label")
    return with_gains(submission, "submission", corpus, split, scorer, scores["predicted"])


def _target(corpus: Corpus) -> str:
    pairs = [f"when {literal(a.lower())} then {literal(b.lower())}" for a, b in corpus.contract.target_label.items()]
    return f"case lower(label) {' '.join(pairs)} end" if pairs else "null::varchar"


def _aimed(corpus: Corpus, rows: str) -> str:
    return f"from (select *, {_target(corpus)} as wanted from ({rows})) where wanted is not null"


def _agreement(
    corpus: Corpus, split: Split, name: str, rows: str, columns: Sequence[str], scorer: ShareScorer
) -> dict[str, Scores]:
    """For each column, how often its text gets the label in `wanted`. A blank text gets none."""
    quoted = [f'"{column}"' for column in columns]
    texts = f"from (select unnest([{', '.join(quoted)}]) as text from ({rows})) where not blank(text)"
    known = predicted(corpus, name, texts)
    hits = ", ".join(f"coalesce(p{n}.said = wanted and not blank({c}), false) as {c}" for n, c in enumerate(quoted))
    joins = " ".join(f"left join {known} p{n} on p{n}.code = {CODE.format(c)}" for n, c in enumerate(quoted))
    return score_systems(
        corpus,
        split,
        f"select seq, row_no, dialect, {hits} from ({rows}) {joins}",
        scorer,
        lambda batch: {column: scorer.statistics(batch[column]) for column in columns},
    )
