"""What classifiers say of the data: a judge that may have shaped the references, and labels that look wrong."""

from collections.abc import Iterator
from functools import partial

from corpus_audit.contract.schema import Contract
from corpus_audit.engine.context import CheckContext, Query, query
from corpus_audit.engine.specs import PREDICTIONS, CheckGroup, MeasureSpec, SkipError, check, lazy_import
from corpus_audit.engine.splits import ROW_BITS, Split
from corpus_audit.store.database import parquet
from corpus_audit.store.records import InputSnapshot

DOUBTS_FILE = "doubts.parquet"
_PACKAGE = "corpus_audit.tasks.classifiers"


@check(
    needs="label reference",
    when=lambda contract: contract.target_label and contract.judges(),
    condition="`target_label` and a pretrained classifier",
    after=("agreement",),
    severity="warn",
    counts="classifier",
    problem="that may have shaped the references",
    remedy="Do not rank systems by this classifier alone. Have native speakers judge a sample of the outputs.",
    options=("gap",),
)
def judge(context: CheckContext, split: Split) -> Query:
    """No classifier agrees with the references far more often than with the labels of the source texts: by 15 points
    (or `gap`), and by more than chance.
    """
    values = {(f.name, f.split): f.value for f in context.upstream_figures() if f.slice is None}
    findings, judged = [], False
    for name in context.contract.judges():
        if (f"{name}.reference_agreement", split.name) not in values or (f"{name}.texts", split.name) not in values:
            continue
        judged, sides = True, ("text", "reference")
        sources, references = shares = [values[f"{name}.{side}_agreement", split.name] for side in sides]
        sizes = [values[f"{name}.{side}s", split.name] for side in sides]
        error = sum(share * (100 - share) / size for share, size in zip(shares, sizes, strict=True)) ** 0.5
        if references - sources >= max(context.contract.settings("judge").gap, 2 * error):
            reason = f"it agrees with {references:.2f}% of the references, and with {sources:.2f}% of the source labels"
            findings.append({"value": name, "reason": reason})
    if not judged:
        raise SkipError("no row has both a label and a reference")
    return context.findings_from_rows(findings)


@check(
    needs="label",
    when=lambda contract: len(contract.judges()) < len(contract.classifiers),
    condition="a `char-ngram` classifier",
    after=("probe",),
    severity="warn",
    problem="with a label that is probably wrong",
    remedy="Have these labels judged again, from the top. The suggestion is a model's, and only a hint.",
)
def label_errors(context: CheckContext, split: Split) -> Query:
    """No label is confidently contradicted by a character n-gram probe that has seen neither the row nor a copy of
    its text. The likeliest errors come first.
    """
    if split.record.blind or not split.has("label"):
        raise SkipError("the split has no labels")
    if not (path := context.upstream[0].folder / DOUBTS_FILE).exists():
        raise SkipError(context.upstream_absent()[-1].reason)
    return query(
        f"""
        select seq, value, suggestion, row_number() over (order by doubt desc, seq) as item,
               printf('the probe contradicts the label, which it puts at %d%% likely to be wrong',
                      floor(100 * doubt)::integer) as reason
        from {parquet([path])} where seq >> {ROW_BITS} = {split.position}
        """
    )


def prediction_tables(contract: Contract) -> Iterator[CheckGroup]:
    """One for each classifier. Each is an asset of its own, beside the audit tables."""
    for name, classifier in contract.classifiers.items():
        function = ("probing", "train_probe") if classifier.is_probe else ("predictions", "prediction_figures")
        task = MeasureSpec(
            name=f"predictions {name}",
            function=_later(*function, name),
            reach="all",
            gives="probe" if classifier.is_probe else f"predictions {name}",
            sees=partial(_model, name),
        )
        yield CheckGroup(PREDICTIONS + name, "The label that the classifier gives each text.", (task,))


def style_tasks(contract: Contract) -> Iterator[MeasureSpec]:
    """Style accuracy, by the first pretrained classifier. These run with the floors."""
    if not (contract.target_label and contract.judges()):
        return
    name = contract.judges()[0]
    style = partial(MeasureSpec, needs="reference", beside="floors", costly=True, sees_earlier=True)
    yield style(
        name="baseline styles",
        function=_later("judging", "baseline_styles", name),
        gives="style",
        after=(f"predictions {name}",),
    )
    for system, submission in contract.submissions.items():
        if contract.predicted_role(submission) == "reference":
            yield style(
                name=f"style of {system}",
                function=_later("judging", "submission_style", name, system),
                on=submission.split,
                gives="system styles",
                after=("style",),
                sees=partial(submitted, system),
            )


def submitted(name: str, contract: Contract, pin: InputSnapshot) -> object:
    return contract.submissions[name], pin.submissions[name].hashes()


def _model(name: str, contract: Contract, pin: InputSnapshot) -> object:
    return contract.classifiers[name], name in pin.models and pin.models[name].model_dump(exclude={"stamp"})


def _later(module: str, function: str, *arguments: str) -> partial[object]:
    return partial(lazy_import(f"{_PACKAGE}.{module}", function), *arguments)


def _measures(contract: Contract) -> Iterator[MeasureSpec]:
    for name, classifier in contract.classifiers.items():
        if classifier.is_probe:
            function = _later("probing", "probe_figures", name)
            yield MeasureSpec(name=f"scores of {name}", function=function, reach="later", after=("probe", "baselines"))
        else:
            yield MeasureSpec(
                name=f"agreement of {name}",
                function=_later("judging", "agreement_figures", name),
                beside="judge",
                gives="agreement",
                after=(f"predictions {name}",),
            )


TABLE = CheckGroup(
    "models", "How classifiers agree with the labels and the references.", (judge, label_errors), _measures
)
