"""Read the contract's glossary."""

import re

from corpus_audit.contract.parts import Files
from corpus_audit.engine.context import CheckContext
from corpus_audit.engine.splits import stored_rows
from corpus_audit.errors import AuditError
from corpus_audit.readers.attached import read_attached
from corpus_audit.store.database import identifier
from corpus_audit.text.glossary import Glossary
from corpus_audit.text.language_codes import named_language

_HEADING = re.compile(r"source|src|target|term|text|word|original|translation|مصطلح|مصدر|ترجم|كلمة|عربي", re.IGNORECASE)


def read_glossary(context: CheckContext) -> Glossary | None:
    """The first two columns of the contract's `glossary`: a source term, and its target terms between `|`."""
    if not (context.contract.glossary and context.pin.glossary):
        return None
    files = Files(files=[context.contract.glossary])
    record, folder = read_attached("glossary", files, context.pin.glossary, [], context.store)
    if len(header := list(record.columns)[:2]) < 2:
        raise AuditError("glossary: it needs two columns, the source term and the target term. Add the second.")
    entries = []
    if record.rows:
        entries = context.fetch(f"select {', '.join(map(identifier, header))} from {stored_rows(record, folder)}")
    # A list of terms is often saved without a header, and its first term must not be lost.
    if not any(_HEADING.search(name) or named_language(re.split(r"[-_ ]", name)[0]) for name in header):
        entries.append(tuple(header))
    return Glossary((source, target) for source, target in entries if source and target and target.strip("| "))
