"""How quickly report.html opens and answers a keystroke when it holds as many findings as it can."""

import csv
import random
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright
from timing import CORPUS_AUDIT, report, timed

from corpus_audit.report.page_data import MAX_FINDINGS

_LETTERS = "ابتثجحخدذرزسشصضطظعغفقكلمنهوي"
_CONTRACT = "{name: page, source: data, splits: {train: train.csv, test: test.csv}, columns: {id: id, text: text}}"
# From the input event until the browser has laid the new list out.
_TIME_KEYSTROKE = """text => {
    const box = document.getElementById("search"), started = performance.now();
    box.value = text;
    box.dispatchEvent(new Event("input", { bubbles: true }));
    document.body.getBoundingClientRect();
    return performance.now() - started;
}"""


def write_leaked_delivery(folder: Path) -> list[str]:
    """Two splits with the same texts, each of 20 random words. Returns the texts."""
    chance = random.Random(0)
    words = ["".join(chance.choices(_LETTERS, k=chance.randint(3, 7))) for _ in range(20_000)]
    texts = [" ".join(chance.choices(words, k=20)) for _ in range(MAX_FINDINGS)]
    (folder / "data").mkdir()
    for split, ending in (("train", ""), ("test", "!")):
        with (folder / f"data/{split}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("id", "text"), *((n, text + ending) for n, text in enumerate(texts))])
    (folder / "contract.yaml").write_text(_CONTRACT)
    return texts


def main() -> None:
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder = Path(name)
        texts = write_leaked_delivery(folder)
        timed([CORPUS_AUDIT, "run", folder / "contract.yaml", "--only", "leakage", "--out", folder / "out"])
        path = folder / "out/report.html"
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        started = time.perf_counter()
        page.goto(path.as_uri(), timeout=0)
        opened = time.perf_counter() - started
        page.wait_for_selector("#explorer:not([aria-busy])", timeout=0)
        ready = time.perf_counter() - started
        query = " ".join(texts[-1].split()[:3])
        milliseconds = [page.evaluate(_TIME_KEYSTROKE, query[:length]) for length in range(1, len(query) + 1)]
        expected = sum(all(word in text for word in query.split()) for text in texts)
        if int(page.inner_text("#count").split()[0].replace(",", "")) != expected:
            sys.exit(f"The search gives {page.inner_text('#count')}, and should give {expected}.")
        measured = (
            f"median {statistics.median(milliseconds):.0f} ms, slowest {max(milliseconds):.0f} ms; the page of "
            f"{path.stat().st_size / 1e6:.0f} MB opens in {opened:.1f} s, and is indexed after {ready:.1f} s"
        )
        report(f"a keystroke among {MAX_FINDINGS:,} findings", measured, "100 ms", max(milliseconds) <= 100)


if __name__ == "__main__":
    main()
