"""Letters that need care: Arabic ones with several spellings, and those of scripts with no spaces."""

import re

TATWEEL = "\u0640"
LETTER_VARIANTS = dict(zip("أإآٱىة", "اااايه", strict=True))
UNSPACED_LETTER = re.compile("[\u0e00-\u0eff\u3040-\u9fff]")
"""A letter of Thai, Lao, Japanese or Chinese, which put no spaces between their words."""
