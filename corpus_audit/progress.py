"""What the audit is doing now. The terminal shows it; any logging handler can."""

import logging

progress = logging.getLogger("corpus_audit.progress")
