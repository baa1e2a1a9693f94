"""One context for all the tables of a run, where the data is small enough to stay in memory between them."""

from contextlib import ExitStack

from corpus_audit.contract.schema import Contract
from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.plan import Plan

MOST_SHARED_BYTES = 400 << 20
"""Of stored rows: about 1.5 million tweets. Larger data gets a context for each table, to free memory."""


class SharedContext:
    """It saves only time: a table that runs in another process opens its own context, and gives the same results."""

    def __init__(self) -> None:
        self._stack = ExitStack()
        self._context: CheckContext | None = None
        self._opened_for: tuple[Contract, str] | None = None
        """The contract and the key of the pin."""

    def for_table(self, plan: Plan, is_whole_audit: bool) -> CheckContext:
        """The context for a table's steps.

        From the second table on, a whole audit holds the rows in memory. A few checks read the files sooner.
        """
        if not self._context or self._opened_for != (plan.contract, plan.pin_key):
            self.close()
            self._context, self._opened_for = self._stack.enter_context(plan.context()), (plan.contract, plan.pin_key)
        elif is_whole_audit:
            self._context.hold_in_memory()
        return self._context

    def end_table(self) -> None:
        if self._context and sum(split.stored_bytes() for split in self._context.splits.values()) > MOST_SHARED_BYTES:
            self.close()

    def close(self) -> None:
        self._context = self._opened_for = None
        self._stack.close()
