"""The measures that run each of the contract's classifiers."""

from collections.abc import Iterator
from functools import partial

from corpus_audit.checks.models import GROUP
from corpus_audit.contract.schema import Contract
from corpus_audit.engine.specs import (
    PREDICTIONS,
    CheckGroup,
    MeasureSpec,
    SpecFactory,
    lazy_import,
)

_PREDICTIONS_RANK = 10


@SpecFactory
def classifier_measures(contract: Contract) -> Iterator[MeasureSpec]:
    """Each classifier's predictions are a group, and so an asset, of their own."""
    for name, classifier in contract.classifiers.items():
        own_group = CheckGroup(PREDICTIONS + name, "The label that the classifier gives each text.", _PREDICTIONS_RANK)
        spec = partial(MeasureSpec, uses=(f"classifiers.{name}", "labels", "target_label"))
        predictions = partial(spec, name=f"predictions {name}", group=own_group, scope="all")
        if classifier.is_probe:
            yield predictions(function=_called("probing", "train_probe", name), provides="probe")
            yield spec(
                name=f"scores of {name}",
                group=GROUP,
                function=_called("probing", "probe_figures", name),
                scope="later",
                requires=("probe", "baselines"),
            )
        elif name in contract.judges():
            provided = f"predictions {name}"
            yield predictions(function=_called("predictions", "prediction_figures", name), provides=provided)
            yield spec(
                name=f"agreement of {name}",
                group=GROUP,
                function=_called("judging", "agreement_figures", name),
                parent_check="judge",
                provides="agreement",
                requires=(provided,),
            )


def _called(module: str, function: str, classifier: str) -> partial[object]:
    return partial(lazy_import(f"corpus_audit.tasks.classifiers.{module}", function), classifier)
