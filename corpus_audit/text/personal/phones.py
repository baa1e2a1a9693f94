"""Whether digits are a phone number, by the numbering plans that the phonenumbers library keeps."""

import re
from functools import cache
from typing import Literal

ARAB_REGIONS = "AE BH DJ DZ EG IQ JO KM KW LB LY MA MR OM PS QA SA SD SO SY TN YE"
OTHER_REGIONS = "AU FR GB IN IR PK TR US"
"""Countries whose numbers are also recognised without their country code."""
Prefix = Literal["trunk", "country", "none"]


def is_international(digits: str, *, assigned: bool) -> bool:
    """Return whether a country code and a number have a possible length, and if asked, are in an assigned range."""
    import phonenumbers

    try:
        number = phonenumbers.parse(f"+{digits}")
    except phonenumbers.NumberParseException:
        return False
    if assigned:
        return phonenumbers.is_valid_number(number)
    return phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE


@cache
def national(regions: str, line: str, prefix: Prefix) -> re.Pattern[str]:
    """Return one pattern for the numbers of all these regions, which is far quicker than parsing for each.

    `line` is "mobile" or "fixed_line". `prefix` is what stands before the number: the 0 that is dialled within the
    country, its country code, or nothing.
    """
    import phonenumbers

    patterns = []
    for region in regions.split():
        plan = phonenumbers.PhoneMetadata.metadata_for_region(region)
        if plan is None or (prefix == "trunk" and plan.national_prefix != "0"):
            continue
        first = {"trunk": "0", "country": str(plan.country_code), "none": ""}[prefix]
        patterns.append(f"{first}(?:{getattr(plan, line).national_number_pattern})")
    return re.compile("|".join(patterns))
