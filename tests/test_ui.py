"""The real UI, in a real browser."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect
from support.deliveries import COMMAND
from support.ui import asset_keys, graphql, serving, wait_for

from corpus_audit.demo import demo_contracts
from corpus_audit.engine.audit import read_audit

DEMO = demo_contracts()[1]


def finished_runs(url):
    runs = graphql(url, "{runsOrError {... on Runs {results {status}}}}")["runsOrError"]["results"]
    assert "FAILURE" not in [run["status"] for run in runs]
    return sum(run["status"] == "SUCCESS" for run in runs)


def test_lineage_failed_rows_and_materializing(work, page):
    printed = json.loads(work.run("run", DEMO, "--json").stdout)
    store, history = work.store, work.store.history("demo-hotel-reviews")
    expect.set_options(timeout=60_000)

    def materialize(button):
        before = finished_runs(url)
        page.get_by_role("button", name=button).first.click()
        wait_for(lambda: finished_runs(url) > before)
        return json.loads(read_audit(store, history.deliveries()[-1].audit).model_dump_json())["figures"]

    with serving(COMMAND, "ui") as url:
        page.goto(f"{url}/locations/corpus-audit/asset-groups/demo_hotel_reviews")
        for node in ("source", "train", "test", "overlap", "report"):
            expect(page.get_by_text(node, exact=True).first).to_be_visible()
        # With the stored answers gone, the UI's run has to work them out again.
        for shelf in (store.splits, store.results, store.audits):
            for path in shelf.root.iterdir():
                shutil.rmtree(path)
        assert materialize("Materialize all") == printed["figures"]

        page.goto(f"{url}/assets/demo_hotel_reviews/splits/test?view=checks&checkDetail=leakage")
        page.get_by_text("[Show Markdown]").first.click()
        expect(page.get_by_role("row").filter(has_text="test.csv, line 10")).to_contain_text("الأوضة صغيرة")

        shutil.rmtree(store.audits.folder(history.deliveries()[-1].audit))
        page.goto(f"{url}/assets/demo_hotel_reviews/report")
        assert materialize("Materialize") == printed["figures"]
        link = page.locator("a[href$='report.html']").first.get_attribute("href")
        assert "The data fails the audit" in page.request.get(url + link).text()

        work.run("run", demo_contracts()[0])
        wait_for(lambda: "demo_error_spans/report" in asset_keys(url))


def test_plain_dagster_dev(work, tmp_path):
    (tmp_path / "dagster").mkdir()
    root = Path(__file__).parent.parent
    shutil.copy(root / "dagster.yaml", tmp_path / "dagster")
    settings = {"CORPUS_AUDIT_CONTRACTS": str(DEMO.parent), "DAGSTER_HOME": str(tmp_path / "dagster")}
    command = [sys.executable, "-m", "dagster", "dev"]
    with serving(*command, cwd=root, env=os.environ | settings, stdout=subprocess.DEVNULL) as url:
        assert "demo_sentiment_swap/splits/val" in asset_keys(url)
