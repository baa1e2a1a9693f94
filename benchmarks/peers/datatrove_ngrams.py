"""datatrove's n-gram decontamination filter, with 8-grams, on a file's first rows. Its index is built untimed."""

import json
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import numpy as np
from datatrove.data import Document
from datatrove.pipeline.decont import NGramsDecontConfig, NGramsDecontFilter
from datatrove.utils.text import ngrams, simplify_text

corpus, count, items = Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3])
with tempfile.TemporaryDirectory() as folder, corpus.open(encoding="utf-8") as file:
    config = NGramsDecontConfig(n_grams=8)
    step = NGramsDecontFilter(folder, config, language="arb_Arab")
    # Its own indexer needs lighteval, so the same hashes are made here.
    hashes = set()
    for line in items.read_text("utf-8").splitlines():
        words = step.tokenizer.word_tokenize(simplify_text(json.loads(line)["text"], config.norm_config))
        hashes.update(step.hash_func(" ".join(gram)) for gram in ngrams(words, 8))
    np.array(list(hashes), config.hash_config.np_descr).tofile(Path(folder, "exam.index.hashes"))
    started = time.perf_counter()
    documents = (Document(json.loads(line)["text"], str(row)) for row, line in enumerate(islice(file, count)))
    flagged = [int(document.id) for document in documents if step.filter(document) is not True]
print(json.dumps({"seconds": time.perf_counter() - started, "rows": flagged}))
