"""Classes of several text columns: what the probe scores when it is shown only one, such as the hypothesis in NLI."""

from collections.abc import Iterator

from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.specs import Measured, SkipError
from corpus_audit.engine.splits import Split
from corpus_audit.store.database import parquet
from corpus_audit.store.results import Absent
from corpus_audit.tasks.classifiers.probing import write_guesses
from corpus_audit.tasks.kinds.classes import Classes
from corpus_audit.tasks.measuring import kept_baselines


def one_column_floors(context: CheckContext, split: Split) -> Iterator[Measured]:
    """Yield the floor `only.COLUMN` for each text column."""
    context.use_folding()
    try:
        scorer, systems = Classes(context, split).scorer, {}
        for index, column in enumerate(context.contract.columns.text):
            guesses = context.folder / f"guesses-{index}.parquet"
            write_guesses(context, [split], guesses, text=f"text_{index}")
            systems[f"only.{column}"] = Classes(context, split, f"(from {parquet([guesses])})").scores()["predicted"]
            guesses.unlink()
    except SkipError as reason:
        yield Absent(name="only", split=split.name, reason=str(reason))
        return
    yield from kept_baselines(context, split, scorer, systems)
