"""The measures that score the baselines, the submissions and the leaderboard's entries."""

from collections.abc import Iterator
from functools import partial

from corpus_audit.checks.floors import GROUP
from corpus_audit.contract.schema import Contract
from corpus_audit.contract.task_kinds import kinds_of
from corpus_audit.engine.conditions import has_roles, only_split
from corpus_audit.engine.specs import MeasureSpec, SpecFactory, lazy_import
from corpus_audit.tasks.kinds import USES

_MEASURING = "corpus_audit.tasks.measuring"
_JUDGING = "corpus_audit.tasks.classifiers.judging"
_scoring = partial(MeasureSpec, group=GROUP, parent_check="floors", costly=True, scope="with_earlier")


@SpecFactory
def scored_systems(contract: Contract) -> Iterator[MeasureSpec]:
    """Yield a measure for the baselines of each task, for each submission, and for the leaderboard."""
    kinds = kinds_of(contract.roles())
    for kind in kinds:
        yield _scoring(
            name=f"baselines of {kind.name}",
            function=partial(lazy_import(_MEASURING, "baseline_figures"), kind),
            provides="baselines",
            uses=USES,
        )
    has_probe = any(classifier.is_probe for classifier in contract.classifiers.values())
    if has_probe and len(contract.columns.text) > 1 and any(kind.name == "classes" for kind in kinds):
        yield _scoring(
            name="baselines of one column",
            function=lazy_import("corpus_audit.tasks.kinds.text_columns", "one_column_floors"),
            scope="later",
            provides="baselines",
        )
    for name, submission in contract.submissions.items():
        yield _scoring(
            name=f"submission {name}",
            function=partial(lazy_import(_MEASURING, "submission_figures"), name),
            applies=only_split(submission.split),
            provides="systems",
            requires=("baselines",),
            uses=(f"submissions.{name}", *USES),
        )
    if contract.leaderboard:
        yield _scoring(
            name="leaderboard entries",
            function=lazy_import("corpus_audit.tasks.leaderboard", "entries_against_floors"),
            scope="all",
            provides="entries",
            requires=("baselines",),
            optional=("style",),
            uses=("leaderboard", f"tables.{contract.leaderboard.table}"),
        )


@SpecFactory
def style_accuracies(contract: Contract) -> Iterator[MeasureSpec]:
    """Yield the measures of style accuracy, by the first pretrained classifier."""
    if not (contract.target_label and contract.judges()):
        return
    name = contract.judges()[0]
    uses = (f"classifiers.{name}", "labels", "target_label", *USES)
    yield _scoring(
        name="baseline styles",
        function=partial(lazy_import(_JUDGING, "baseline_styles"), name),
        applies=has_roles("reference"),
        provides="style",
        requires=(f"predictions {name}",),
        uses=uses,
    )
    for system, submission in contract.submissions.items():
        if contract.predicted_role(submission) == "reference":
            yield _scoring(
                name=f"style of {system}",
                function=partial(lazy_import(_JUDGING, "submission_style"), name, system),
                applies=only_split(submission.split),
                provides="system styles",
                requires=("style",),
                uses=(*uses, f"submissions.{system}"),
            )
