"""The percent of a file's texts that transformers' pipeline, with its defaults, calls positive."""

import csv
import sys
from pathlib import Path

import transformers

with Path(sys.argv[2]).open(encoding="utf-8") as file:
    texts = [row["text"] for row in csv.DictReader(file)]
answers = transformers.pipeline("text-classification", sys.argv[1])(texts, truncation=True)
print(100 * sum(answer["label"] == "POSITIVE" for answer in answers) / len(texts))
