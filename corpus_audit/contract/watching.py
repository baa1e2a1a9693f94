"""The keys of a contract that say when to audit and whom to tell."""

import re
from typing import Annotated, Any, Literal
from zoneinfo import available_timezones

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from corpus_audit.contract.sections import Name, Section

Audience = Literal["vendor", "owner"]
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


def _seconds(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if not (found := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhd])", value.strip())):
        raise ValueError("write a number and a unit, such as 30s, 10m, 6h or 1d")
    return float(found[1]) * _UNITS[found[2]]


def _cron(schedule: str) -> str:
    if not re.fullmatch(r"@(hourly|daily|weekly|monthly)|[\d*,/-]+ +[\d*,/-]+( +[\w*,/#-]+){3}", schedule):
        raise ValueError('write the five fields of a cron line, such as "0 6 * * 1" for Mondays at six')
    return schedule


def _zone(name: str) -> str:
    if name not in available_timezones():
        raise ValueError(f"'{name}' is not a time zone. Try UTC or Africa/Cairo")
    return name


Seconds = Annotated[float, Field(ge=1), BeforeValidator(_seconds, json_schema_input_type=str)]


class Watch(Section):
    """When `corpus-audit ui` audits by itself."""

    every: Seconds = 600
    """How often a Hub repo is asked for its commit, such as 10m."""
    schedule: Annotated[str, AfterValidator(_cron)] | None = None
    """A cron line for audits that run whether or not anything changed."""
    timezone: Annotated[str, AfterValidator(_zone)] = "UTC"
    """The time zone of the schedule."""
    inbox: Name | None = None
    """A folder, relative to this file. Each zip or folder that lands in it is a delivery."""
    settle: Seconds | None = None
    """How long a delivery must stay unchanged before it is audited. The default is 2m, or `every` if shorter."""

    @property
    def quiet_seconds(self) -> float:
        return self.settle or min(self.every, 120)


class Channel(Section):
    """Where notices go."""

    url: Name = Field(repr=False)
    """An Apprise URL. ${NAME} is taken from the environment when a notice is sent."""
    audience: Audience
    """The vendor is told only of acceptance and rejection. The owner is told of errors too, and sees private rows."""

    @model_validator(mode="before")
    @classmethod
    def _names_its_audience(cls, settings: Any) -> Any:
        if isinstance(settings, dict) and settings.keys() == {"url"}:
            raise ValueError(
                "say who reads this channel: add `audience: vendor`, or `audience: owner` if it may see private rows"
            )
        return settings
