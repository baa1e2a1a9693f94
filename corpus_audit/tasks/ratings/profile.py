"""Which errors were found, at each level of the taxonomy, and whose they are."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.splits import Split
from corpus_audit.store.results import Figure
from corpus_audit.tasks.ratings.rated import Rated

_MAX_TYPES = 200


def profile_figures(context: CheckContext, split: Split) -> Iterator[Figure]:
    """Yield the counts and shares of every rater's errors by type. A slice leaves out the types that it lacks."""
    rated, by_cell = Rated.of(context, split), defaultdict[int, Counter[str]](Counter)
    counts = context.fetch(
        f"""
        select cell, path, grade, errors.weight is null, count(*)
        from ({rated.errors}) errors join {rated.ratings} using (seq)
        where flaw is distinct from 'continues' group by all order by all
        """
    )
    for cell, path, grade, is_unweighted, count in counts:
        levels = path.split("/")
        names = ["errors", *(f"errors.{'/'.join(levels[:depth])}" for depth in range(1, len(levels) + 1))]
        if grade:
            names.append(f"severity.{grade}")
        if is_unweighted:
            names.append("unweighted_errors")
        by_cell[cell].update(dict.fromkeys(names, count))
    parts = list(rated.parts())
    totals = {
        (part.system, part.dialect): sum((by_cell[cell] for cell in part.cells), Counter[str]()) for part in parts
    }
    names = sorted({"errors", *dict(totals[None, None].most_common(_MAX_TYPES))})
    for part in parts:
        own, among_systems = totals[part.system, part.dialect], totals[None, part.dialect]["errors"]
        values: dict[str, float] = {name: own[name] for name in names if own[name] or name == "errors"}
        values |= {
            name.replace("errors.", "error_share.", 1): 100 * own[name] / own["errors"]
            for name in values
            if name.startswith("errors.")
        }
        if part.system and among_systems:
            values["system_share"] = 100 * own["errors"] / among_systems
        yield from (Figure(name=name, split=split.name, value=value, **part.fields()) for name, value in values.items())
