"""Presidio's recognisers of phones, e-mail addresses, IBANs and cards, with no NLP model, on a file's first rows."""

import json
import sys
import time
from itertools import islice

import tldextract
from presidio_analyzer.predefined_recognizers import (
    CreditCardRecognizer,
    EmailRecognizer,
    IbanRecognizer,
    PhoneRecognizer,
)

# It would otherwise download the list of domain endings.
tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
recognisers = [PhoneRecognizer(), EmailRecognizer(), IbanRecognizer(), CreditCardRecognizer()]
started, flagged = time.perf_counter(), []
with open(sys.argv[1], encoding="utf-8") as file:  # noqa: PTH123
    for row, line in enumerate(islice(file, int(sys.argv[2]))):
        text = json.loads(line)["text"]
        if [found for each in recognisers for found in each.analyze(text, each.supported_entities, None)]:
            flagged.append(row)
print(json.dumps({"seconds": time.perf_counter() - started, "rows": flagged}))
