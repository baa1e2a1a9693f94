"""The file that a check's findings are stored in, and its columns."""

FINDINGS_FILE = "findings.parquet"
COLUMNS = {
    "seq": "bigint",  # The offending row; without one, give what there is of the next five.
    "split": "varchar",
    "file": "varchar",
    "unit": "varchar",
    "line": "bigint",
    "stands_for": "bigint",  # How many rows it counts for in the share, if that is not the one that it names.
    "reason": "varchar",  # It never quotes the partner, which may be private.
    "value": "varchar",
    "suggestion": "varchar",
    "partner": "bigint",  # The seq of the row that this one repeats or contradicts.
    "warn_only": "boolean",  # It warns, whatever the check's severity.
    "private": "boolean",  # It quotes something private. So does one with no place, unless it says otherwise.
    "item": "bigint",  # Findings with the same item count as one.
    "span_no": "bigint",  # The place in its row's list of the annotated span that is at fault.
    "span_start": "bigint",
    "span_end": "bigint",
    "true_start": "bigint",
    "marked_in": "varchar",  # Without a span_no: whether the offsets mark the text, reference, output or value.
}
"""What a check's query may select. Only `reason` is needed."""
