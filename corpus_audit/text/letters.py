"""The Arabic letters that are spelt in more than one way."""

TATWEEL = "\u0640"
LETTER_VARIANTS = dict(zip("أإآٱىة", "اااايه", strict=True))
