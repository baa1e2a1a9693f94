"""What a guess with no model scores, and who fails to beat it."""

from collections.abc import Iterator

from corpus_audit.checks.floors import GROUP
from corpus_audit.contract.scoring import GOLD_ROLES
from corpus_audit.engine.conditions import has_any_role, has_key
from corpus_audit.engine.context import CheckContext, Query
from corpus_audit.engine.specs import Measured, SkipError, check, measure
from corpus_audit.engine.splits import Split
from corpus_audit.errors import listed
from corpus_audit.scoring.ranking import best_floors, contestants, ranks
from corpus_audit.store.results import Figure


@check(
    group=GROUP,
    title="Scores against a guess with no model",
    applies=has_any_role(*GOLD_ROLES),
    uses=("leaderboard",),
    requires=("baselines", "systems", "entries"),
    optional=("style", "system styles"),
    severity="warn",
    counts="system",
    problem="no better than a guess with no model",
    remedy="Report the floor beside each score, and claim only the gain over it.",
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
    group=GROUP,
    applies=has_key("submissions") | has_key("leaderboard"),
    parent_check="floors",
    costly=True,
    requires=("systems", "entries"),
    optional=("system styles",),
)
def rankings(context: CheckContext, split: Split) -> Iterator[Measured]:
    """Yield the rank of each submission and entry by each metric, and a remark where two metrics disagree."""
    for kind, prefix in (("submission", "rank"), ("entry", "leaderboard.rank")):
        scores = contestants(context.upstream_figures(), split.name, kind)
        orders = {metric: ranks(by_name) for metric, by_name in scores.items() if len(by_name) > 1}
        for metric, order in orders.items():
            for name, rank in order.items():
                yield Figure(name=f"{prefix}.{metric}", split=split.name, slice=name, value=rank)
            base, usual = next((m, other) for m, other in orders.items() if other.keys() == order.keys())
            if moved := [f"{name} from {usual[name]} to {rank}" for name, rank in order.items() if usual[name] != rank]:
                yield f"In '{split.name}', ranking by {metric} in place of {base} moves {listed(moved, 6, quote='')}."
