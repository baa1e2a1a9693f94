"""The measures that score the baselines, the submissions and the leaderboard's entries."""

from collections.abc import Iterator
from functools import partial

from corpus_audit.checks.floors import GROUP
from corpus_audit.contract.schema import Contract
from corpus_audit.contract.scoring import GOLD_ROLES
from corpus_audit.engine.conditions import has_roles, only_split
from corpus_audit.engine.specs import (
    MeasureSpec,
    SpecFactory,
    lazy_import,
)

_MEASURING = "corpus_audit.tasks.measuring"
_JUDGING = "corpus_audit.tasks.classifiers.judging"
_scoring = partial(MeasureSpec, group=GROUP, parent_check="floors", costly=True, scope="with_earlier")


@SpecFactory
def scored_systems(contract: Contract) -> Iterator[MeasureSpec]:
    for role in GOLD_ROLES:
        yield _scoring(
            name=f"{role} baselines",
            function=partial(lazy_import(_MEASURING, "baseline_figures"), role),
            applies=has_roles(role),
            provides="baselines",
            uses=("spbleu",),
        )
    for name, submission in contract.submissions.items():
        yield _scoring(
            name=f"submission {name}",
            function=partial(lazy_import(_MEASURING, "submission_figures"), name),
            applies=only_split(submission.split),
            provides="systems",
            requires=("baselines",),
            uses=(f"submissions.{name}", "spbleu"),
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
    """Style accuracy, by the first pretrained classifier."""
    if not (contract.target_label and contract.judges()):
        return
    name = contract.judges()[0]
    uses = (f"classifiers.{name}", "labels", "target_label", "spbleu")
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
