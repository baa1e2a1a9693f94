"""The keys under `checks` in a contract."""

from typing import Annotated, Any

from pydantic import ConfigDict, Field

from corpus_audit.contract.sections import Names, Section, Severity

Percent = Annotated[float, Field(ge=0, le=100)]


class CheckSettings(Section):
    """Overrides for one check. Further keys are the check's own options."""

    model_config = ConfigDict(extra="allow")

    severity: Severity | None = None
    """What a finding means for the verdict."""
    max_share: Percent | None = None
    """The percent of rows that is tolerated, as a warning."""
    fail_share: Percent | None = None
    """The percent of a split's rows past which a check that warns fails."""
    per: Names = []
    """Compare rows only within these roles or columns."""

    def own_options(self) -> dict[str, Any]:
        """The keys that can change what the check finds. The others change only its status."""
        return self.model_dump(exclude_unset=True, exclude={"severity", "max_share", "fail_share"})


class Options(Section):
    """The base of each check's own options. The docstring under a field is what `corpus-audit checks` shows."""


class PerOptions(Options):
    per: Names = []
    """Compare rows only within these roles or columns."""


class TimeLimitOptions(Options):
    seconds: Annotated[float, Field(gt=0, le=86_400)] = 60
    """The time limit of each query."""
