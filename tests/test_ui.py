"""The real UI, in a real browser."""

import http.client
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.deliveries import COMMAND, texts
from support.ui import asset_keys, graphql, runs, serving, verdicts, wait_for

from corpus_audit.demo import demo_contracts
from corpus_audit.engine.audit import read_audit

DEMO = demo_contracts()[1]


def test_lineage_failed_rows_and_materializing(work, page):
    printed = json.loads(work.run("run", DEMO, "--json").stdout)
    store, history = work.store, work.store.history("demo-hotel-reviews")
    expect.set_options(timeout=60_000)

    def materialize(button):
        before = len(verdicts(url))
        page.get_by_role("button", name=button).first.click()
        wait_for(lambda: len(verdicts(url)) > before)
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


def status_of(url, method, path, **headers):
    connection = http.client.HTTPConnection(url.removeprefix("http://"), timeout=60)
    body = json.dumps({"query": "{version}"}) if method == "POST" else None
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    connection.request(method, path, body, {"Content-Type": "application/json"} | headers)
    status = connection.getresponse().status
    connection.close()
    return status


@pytest.mark.system
def test_only_its_own_pages_and_the_named_proxy_reach_the_ui(work, monkeypatch):
    monkeypatch.setenv("CORPUS_AUDIT_UI_HOSTS", "audit.example.com")
    websocket = {
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec_WebSocket_Key": "AAAAAAAAAAAAAAAAAAAAAA==",
        "Sec_WebSocket_Version": "13",
        "Sec_WebSocket_Protocol": "graphql-ws",
    }
    with serving(COMMAND, "ui", has_assets=False) as url:
        tunnel = {"Host": "localhost:8080", "Origin": "http://localhost:8080"}
        proxied = {"Origin": "https://audit.example.com"}
        for headers in ({}, {"Origin": url}, tunnel, proxied, proxied | {"Host": "audit.example.com"}):
            assert status_of(url, "POST", "/graphql", **headers) == 200
            assert status_of(url, "GET", "/graphql", **headers, **websocket) == 101
        origins = ("https://other.example", "http://127.0.0.1:1", "null", "https://audit.example.com.other.example")
        for headers in ({"Host": "other.example"}, *({"Origin": origin} for origin in origins)):
            assert status_of(url, "POST", "/graphql", **headers) == 403
            assert status_of(url, "GET", "/graphql", **headers, **websocket) == 403
            assert status_of(url, "GET", "/reports/", **headers) == 403
        assert status_of(url, "GET", "/graphql?query=mutation%7BreloadWorkspace%7B__typename%7D%7D") == 403
        assert status_of(url, "GET", "/", Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="iframe") == 403
        assert status_of(url, "GET", "/", Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="document") == 200


def test_a_contract_is_followed_from_its_first_save_through_a_typo(work, page, webhook, tmp_path):
    sound = """\
name: مراجعات
splits: {a: a.csv}
columns: {text: text}
watch: {inbox: ../inbox, every: 1s}
notify: {url: "${HOOK}", audience: owner}
"""
    work.write({"a.csv": texts("الأكل بارد", "الأكل بارد")}, "inbox/first")
    expect.set_options(timeout=60_000)
    with (
        (tmp_path / "terminal").open("w") as terminal,
        serving(COMMAND, "ui", has_assets=False, stdout=terminal, stderr=terminal) as url,
    ):
        work.write({"reviews.yaml": sound}, "contracts")
        wait_for(lambda: verdicts(url) == ["fail"])
        assert runs(url)[0]["status"] == "FAILURE"
        wait_for(lambda: "rejected" in json.dumps(graphql(url, "{assetNodes {computeKind}}")))
        answers = []
        page.on("response", lambda response: answers.append(response) if "graphql" in response.url else None)
        page.goto(f"{url}/runs")
        for shown in ("مراجعات", "first", "verdict: fail"):
            expect(page.get_by_text(shown).first).to_be_visible()
        assert [answer.json()["errors"] for answer in list(answers) if "errors" in answer.json()] == []
        page.goto(f"{url}/locations/corpus-audit/asset-groups/" + sorted(asset_keys(url))[0].partition("/")[0])
        for shown in ("مراجعات", "first: rejected (fail)"):
            expect(page.get_by_text(shown, exact=True).first).to_be_visible()

        work.write({"reviews.yaml": sound + "chekcs: {unique_text: {severity: warn}}"}, "contracts")
        wait_for(lambda: verdicts(url) == ["fail", "broken contract"])
        assert {key.partition("/")[0] for key in asset_keys(url)} == {"broken_contracts"}
        assert "Did you mean 'checks'?" in webhook.posts[1]["message"]

        work.write({"reviews.yaml": sound + "checks: {unique_text: {severity: warn}}"}, "contracts")
        wait_for(lambda: verdicts(url) == ["fail", "broken contract", "warn"])
        assert "is accepted. This replaces the notice that it was rejected." in webhook.posts[2]["message"]
    printed = (tmp_path / "terminal").read_text()
    assert f"Watching the contracts in {work.folder / 'contracts'}, which does not exist yet." in printed
    assert "reviews.yaml, line 6" in printed
    assert [word for word in ("INFO", "Traceback") if word in printed] == []


@pytest.mark.system
def test_plain_dagster_dev(work, tmp_path):
    (tmp_path / "dagster").mkdir()
    root = Path(__file__).parent.parent
    shutil.copy(root / "dagster.yaml", tmp_path / "dagster")
    settings = {"CORPUS_AUDIT_CONTRACTS": str(DEMO.parent), "DAGSTER_HOME": str(tmp_path / "dagster")}
    command = [sys.executable, "-m", "dagster", "dev"]
    with serving(*command, cwd=root, env=os.environ | settings, stdout=subprocess.DEVNULL) as url:
        assert "demo_sentiment_swap/splits/val" in asset_keys(url)
