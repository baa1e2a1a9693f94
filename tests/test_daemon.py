"""The real daemon, with nobody watching: commits and deliveries go in, and notices come out."""

import io
import json
import zipfile

import openpyxl
from support.channels import OWNER_HOOK, SECRET, VENDOR_HOOK, VENDOR_MAIL
from support.deliveries import COMMAND, encoded, texts
from support.ui import serving, verdicts, wait_for

SPLITS = {"splits": {"train": "train.csv", "test": "test.csv"}, "columns": {"text": "text"}}


def listed(work, name, **settings):
    work.write({f"{name}.yaml": json.dumps({"name": name} | SPLITS | settings)}, "contracts")


def files(*test):
    return {"train.csv": texts("الخدمة ممتازة", "الغرفة نظيفة"), "test.csv": texts(*test)}


def test_commits_end_in_notices_whatever_goes_down(work, hub, mail, webhook, monkeypatch):
    monkeypatch.setenv("CORPUS_AUDIT_HUB_TIMEOUT", "90")
    listed(work, "repo", source="hf://datasets/o/n", watch={"every": "1s"}, notify=[VENDOR_MAIL, OWNER_HOOK])
    bad, log = hub.commit("o/n", files("الخدمة ممتازة")), work.store.history("repo").deliveries

    def is_downloading(commit):
        return any(f"/resolve/{commit}/" in path for _, path in hub.requests)

    with serving(COMMAND, "ui") as url:
        wait_for(lambda: verdicts(url) == ["fail"])
        assert [subject.partition(" [")[0] for subject in mail.subjects()] == ["repo: o/n is rejected"]
        book = openpyxl.load_workbook(io.BytesIO(mail.attachments(0)["findings.xlsx"]))
        assert "الخدمة ممتازة" in [cell.value for cell in book["leakage"][2]]

        hub.requests.clear()
        wait_for(lambda: len(hub.requests) >= 2)
        assert set(hub.requests) == {("GET", "/api/datasets/o/n")}
        assert (verdicts(url), len(mail.messages)) == (["fail"], 1)

        # The mail server is down, and the next commit lands while this one is being read.
        mail.stop()
        hub.downloads_allowed.clear()
        mended = hub.commit("o/n", files("الفطار بارد"))
        wait_for(lambda: is_downloading(mended))
        later = hub.commit("o/n", files("الفطار بارد", "الغرفة نظيفة"))
        hub.downloads_allowed.set()
        wait_for(lambda: len(webhook.posts) == 3 and len(verdicts(url)) == 3)
        assert [(e.revision, e.verdict, e.rows) for e in log()] == [
            (bad, "fail", 3),
            (mended, "warn", 3),
            (later, "fail", 4),
        ]

        mail.hangs = True
        mail.start()
        wait_for(lambda: mail.is_hanging)
    # Every process has been killed in the middle of sending.
    mail.hangs = False
    with serving(COMMAND, "ui") as url:
        wait_for(lambda: len(mail.messages) == 3)
        assert ["accepted" in subject for subject in mail.subjects()] == [False, True, False]
        assert "Mended: leakage 1." in mail.body(1)
        assert "New: leakage 1." in mail.body(2)
        assert (verdicts(url), len(webhook.posts)) == (["fail", "warn", "fail"], 3)
    assert not [path for path in work.store.home.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]


def test_the_inbox_waits_for_a_whole_zip_and_a_killed_run_is_made_again(work, webhook):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, rows in files("الفطار بارد").items():
            archive.writestr(name, encoded(name, rows))
    inbox = work.write({"first.zip": packed.getvalue()[:200], "junk.zip": "not a zip"}, "inbox")
    listed(work, "drop", watch={"every": "1s", "inbox": "../inbox"}, notify=VENDOR_HOOK)

    with serving(COMMAND, "ui") as url:
        wait_for(lambda: verdicts(url) == ["unreadable"])
        assert "junk is rejected" in webhook.posts[0]["title"]
        assert "not a whole zip file" in webhook.posts[0]["message"]
        assert str(work.folder) not in json.dumps(webhook.posts)

        # The run cannot note its pin while the data set's lock is held, so it is still at work when it is killed.
        with work.store.history("drop").lock():
            (inbox / "first.zip").write_bytes(packed.getvalue())
            mark = wait_for(lambda: next(work.store.workers.root.glob("*.working"), None))
            for child in url.process.children(recursive=True):
                if str(mark.with_suffix(".lock")) in [file.path for file in child.open_files()]:
                    child.kill()
        wait_for(lambda: verdicts(url) == ["unreadable", None, "warn"])
        assert [title.partition(" [")[0] for title in webhook.titles()[1:]] == ["drop: first is accepted"]

        children = url.process.children(recursive=True)
        url.process.terminate()
        assert url.process.wait(60) == 0
        wait_for(lambda: not [c for c in children if c.is_running() and c.status() != "zombie"], seconds=60)
