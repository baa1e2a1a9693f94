"""Dates that the product takes from the clock, in a test run that may pass midnight."""

from datetime import date

_FIRST_DAY = date.today()


def with_today_named(text):
    """The text with the word `today` for the date on which the test run began, and for the date now."""
    return text.replace(_FIRST_DAY.isoformat(), "today").replace(date.today().isoformat(), "today")
