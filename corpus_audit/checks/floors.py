"""What a guess with no model scores, and who fails to beat it."""

from collections.abc import Iterator
from functools import partial

from corpus_audit.checks.models import style_tasks, submitted
from corpus_audit.contract.schema import Contract
from corpus_audit.contract.scoring import GOLD_ROLES
from corpus_audit.engine.context import CheckContext, Query
from corpus_audit.engine.specs import CheckGroup, Measured, MeasureSpec, SkipError, check, lazy_import, measure
from corpus_audit.engine.splits import Split
from corpus_audit.errors import listed
from corpus_audit.scoring.ranking import best_floors, contestants, ranks
from corpus_audit.store.records import Figure, InputSnapshot

_MEASURING = "corpus_audit.tasks.measuring"


def _has_gold(contract: Contract) -> bool:
    return bool(set(GOLD_ROLES) & set(contract.roles()))


@check(
    when=_has_gold,
    condition="a label, a reference or spans",
    sees=lambda contract, _: contract.leaderboard,
    after=("baselines", "systems", "entries"),
    after_any=("style", "system styles"),
    severity="warn",
    counts="system",
    problem="no better than a guess with no model",
    remedy="Report the floor beside each score, and claim only the gain over it.",
    options=(),
)
def floors(context: CheckContext, split: Split) -> Query:
    """Every submission and leaderboard entry beats the best no-model floor, on each metric that it has."""
    figures, board, findings = context.upstream_figures(), context.contract.leaderboard, []
    if not best_floors(figures, split.name):
        why = next(
            (each.reason for each in context.upstream_absent() if each.name == "floors"), "the split has no gold"
        )
        raise SkipError(f"{why}, so it has no floors")
    compared: dict[tuple[str, str], int] = {}
    for kind, slice_ in (("submission", None), ("entry", board.slice if board else None)):
        scores = contestants(figures, split.name, kind)
        for metric, floor in best_floors(figures, split.name, slice_).items():
            for name, value in scores.get(metric, {}).items():
                item = compared.setdefault((kind, name), len(compared))
                if value <= floor.value + 1e-9:
                    reason = f"the {kind}'s {metric} is {value:.2f}, and `{floor.system}` gets {floor.value:.2f}"
                    findings.append({"item": item, "value": name, "reason": reason})
    if not compared:
        raise SkipError("there is no submission or leaderboard entry to hold against the floors")
    return context.findings_from_rows(findings)


@measure(
    when=lambda contract: contract.submissions or contract.leaderboard,
    beside="floors",
    costly=True,
    after=("systems", "entries"),
    after_any=("system styles",),
)
def rankings(context: CheckContext, split: Split) -> Iterator[Measured]:
    for kind, prefix in (("submission", "rank"), ("entry", "leaderboard.rank")):
        scores = contestants(context.upstream_figures(), split.name, kind)
        orders = {metric: ranks(by_name) for metric, by_name in scores.items() if len(by_name) > 1}
        for metric, order in orders.items():
            for name, rank in order.items():
                yield Figure(name=f"{prefix}.{metric}", split=split.name, slice=name, value=rank)
            base, usual = next((m, other) for m, other in orders.items() if other.keys() == order.keys())
            if moved := [f"{name} from {usual[name]} to {rank}" for name, rank in order.items() if usual[name] != rank]:
                yield f"In '{split.name}', ranking by {metric} in place of {base} moves {listed(moved, 6, quote='')}."


def _board(contract: Contract, pin: InputSnapshot) -> object:
    board = contract.leaderboard
    return board and (board, contract.tables[board.table], pin.tables[board.table].hashes())


def _scoring(contract: Contract) -> Iterator[MeasureSpec]:
    scores = partial(MeasureSpec, beside="floors", costly=True, sees_earlier=True)
    for role in GOLD_ROLES:
        yield scores(
            name=f"{role} baselines",
            function=partial(lazy_import(_MEASURING, "baseline_figures"), role),
            needs=role,
            gives="baselines",
            sees=lambda _, pin: pin.spbleu,
        )
    for name, submission in contract.submissions.items():
        yield scores(
            name=f"submission {name}",
            function=partial(lazy_import(_MEASURING, "submission_figures"), name),
            on=submission.split,
            gives="systems",
            after=("baselines",),
            sees=partial(submitted, name),
        )
    yield from style_tasks(contract)
    yield scores(
        name="leaderboard entries",
        function=lazy_import("corpus_audit.tasks.leaderboard", "entries_against_floors"),
        when=lambda contract: contract.leaderboard,
        reach="all",
        gives="entries",
        after=("baselines",),
        after_any=("style",),
        sees=_board,
    )


TABLE = CheckGroup(
    "floors",
    "What guesses with no model score, beside submissions and published entries.",
    (rankings, floors),
    _scoring,
)
