"""The copy floor, and the references against the input, by dialect. Each row's statistics are extracted only once."""

import json
import sys
from pathlib import Path

from sacrebleu import BLEU, CHRF

with Path(sys.argv[1], "all.jsonl").open() as file:
    rows = [json.loads(line) for line in file]
texts, references = [row["text"] for row in rows], [row["reference"] for row in rows]
found = []
for system, hypotheses, gold in (("copy", texts, references), ("reference_to_input", references, texts)):
    for name, metric in (("bleu", BLEU(force=True)), ("chrf", CHRF()), ("chrf++", CHRF(word_order=2))):
        statistics = metric._extract_corpus_statistics(hypotheses, [gold])
        for dialect in (None, *{row["dialect"] for row in rows}):
            own = [counts for counts, row in zip(statistics, rows, strict=True) if dialect in (None, row["dialect"])]
            found.append((f"{system}.{name}", dialect, metric._aggregate_and_compute(own).score))
print(json.dumps(found))
