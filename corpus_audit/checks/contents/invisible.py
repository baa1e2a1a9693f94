"""Cells in which a reader sees nothing."""

from corpus_audit.text.text_keys import NOTHING_VISIBLE


def is_invisible(cell: str) -> str:
    """Return SQL that is true of a cell that is blank, or holds only marks such as U+200F and the zero-width space."""
    # Most cells start with an ASCII character or an Arabic letter, which spares them the regular expression.
    return f"""
        case when unicode({cell}) between 33 and 126 then false
             when unicode({cell}) between 1569 and 1756 then false
             else coalesce(regexp_matches({cell}, '{NOTHING_VISIBLE}'), true) end
    """
