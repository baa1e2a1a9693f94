"""Draw a sample of a delivery's rows, in proportion to its splits and dialects."""

import random
from collections.abc import Collection, Sequence
from itertools import accumulate, pairwise

import pyarrow as pa

from corpus_audit.checks.review.sheets import keyed_rows
from corpus_audit.engine.context import CheckContext
from corpus_audit.errors import ContractError


def draw(context: CheckContext, size: int, seed: str, with_private: bool, skipped: Collection[str]) -> dict[int, str]:
    """The key of each drawn row by its seq, in random order, so that a sheet that is half filled is a sample too.

    The owner's own rows are never drawn, and neither are those with a key in `skipped`.
    """
    splits = [name for name in context.splits if with_private or not context.contract.is_private(name)]
    context.database.execute(
        f"""
        create temp table candidates as
        select seq, split, dialect, key, md5_number($seed || chr(31) || key) as lot from ({keyed_rows(context)})
        where list_contains($splits::varchar[], split) and key not in (select unnest($skipped::varchar[]))
            and seq not in (select seq from rows where is_owners)
        """,
        {"seed": seed, "splits": splits, "skipped": list(skipped)},
    )
    strata = context.database.sql("select split, dialect, count(*) as size from candidates group by all order by all")
    table = strata.to_arrow_table()
    if not len(table):
        raise ContractError("No row is left to draw. Private splits are drawn from only with --with-private.")
    quotas = pa.array(proportional(table["size"].to_pylist(), size, seed))
    context.database.register("strata", table.append_column("quota", quotas))
    drawn = context.fetch(
        """
        select seq, key from candidates join strata
            on candidates.split = strata.split and candidates.dialect is not distinct from strata.dialect
        qualify row_number() over (partition by strata.split, strata.dialect order by lot) <= quota
        order by md5(lot::varchar)
        """
    )
    return dict(drawn)


def proportional(sizes: Sequence[int], sample: int, seed: str) -> list[int]:
    """How many rows to draw from groups of these sizes: each group's share, rounded up or down.

    The rounding starts at a random point, which gives every row the same chance however small its group is.
    """
    total = sum(sizes)
    sample, start = min(sample, total), random.Random(seed).randrange(total)
    bounds = [(rows * sample + start) // total for rows in accumulate(sizes, initial=0)]
    return [after - before for before, after in pairwise(bounds)]
