"""The licence that the delivery states."""

from corpus_audit.checks.delivery import GROUP
from corpus_audit.contract.check_settings import Options
from corpus_audit.contract.sections import Names
from corpus_audit.engine.context import CheckContext, Query
from corpus_audit.engine.specs import SkipError, check
from corpus_audit.errors import listed
from corpus_audit.sources.card import CARD
from corpus_audit.store.records import Card

_NO_LICENCE = ("unknown", "none")


class LicenceOptions(Options):
    allow: Names = []
    """The licence ids that are acceptable."""


@check(
    group=GROUP,
    title="Licence",
    scope="all",
    uses=("source",),
    severity="warn",
    counts="finding",
    problem="about the licence",
    remedy="State an acceptable licence as `license:` in the front matter of README.md.",
    options=LicenceOptions,
)
def licence(context: CheckContext) -> Query:
    """A data set card or Hub repo states a licence, and it is one of `allow` where that is given."""
    allowed, declared = context.options(LicenceOptions).allow, context.source.card
    if not (declared or allowed):
        raise SkipError("the delivery has no data set card")
    stated = [name for name in (declared or Card()).licences if name.lower() not in _NO_LICENCE]
    if not stated:
        return context.findings_from_rows([{"file": CARD, "reason": "no licence is stated in a data set card"}])
    refused = [name for name in stated if allowed and name.lower() not in map(str.lower, allowed)]
    reason = f"the licence is not one of {listed(allowed)}"
    return context.findings_from_rows([{"file": CARD, "value": name, "reason": reason} for name in refused])
