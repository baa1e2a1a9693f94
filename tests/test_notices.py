"""Notices, sent to a real mail server and a real webhook that may be slow, down or unwilling."""

import base64
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from apprise.plugins.custom_json import NotifyJSON
from support.channels import OWNER_HOOK, SECRET, VENDOR_HOOK, VENDOR_MAIL
from support.deliveries import COMMAND, texts

from corpus_audit import api
from corpus_audit.errors import ContractError
from corpus_audit.notifications import transport
from corpus_audit.notifications.channels import expanded_url
from corpus_audit.notifications.sending import notify_of, send_due, unsent, unsent_in_words
from corpus_audit.operations.pruning import prune
from corpus_audit.store.outbox import Outbox

BAD, GOOD = {"a.csv": texts("p", "p")}, {"a.csv": texts("p", "q")}
BOTH = [VENDOR_MAIL, OWNER_HOOK]


def notified(work, files, **settings):
    contract = work.audit(files, **settings).result.contract
    notify_of(contract, work.store, work.store.history("set").deliveries()[-1])
    return contract


def outcomes(titles):
    return [title.partition(" is ")[2].partition(" [")[0] for title in titles]


def test_a_notice_is_sent_on_request_and_once_for_each_delivery_and_outcome(work, webhook):
    work.audit(BAD, notify=VENDOR_HOOK)
    assert webhook.posts == []
    for files in (BAD, BAD, GOOD, BAD):
        notified(work, files, notify=VENDOR_HOOK)
    assert ["rejected" in title for title in webhook.titles()] == [True, False, True]
    assert len(set(webhook.titles())) == 3
    assert [file["filename"] for file in webhook.posts[0]["attachments"]] == ["findings.xlsx"]
    work.run("accept", "contract.yaml", "--reason", "Good enough.", "--notify")
    notified(work, BAD, notify=VENDOR_HOOK)
    assert len(webhook.posts) == 4
    assert "it was rejected.\n\nThis is the owner's decision. Good enough." in webhook.posts[3]["message"]


def test_a_vendor_sees_no_private_row_path_or_error(work, webhook, mail):
    work.write({"test.csv": texts("p", "نص سري", "نص سري")}, "private")
    splits = {"a": "a.csv", "test": {"files": "test.csv", "source": "private"}}
    notified(work, GOOD, splits=splits, notify=[VENDOR_MAIL, OWNER_HOOK])
    assert "In test: 1 row with a text that is in an earlier split" in mail.body(0)
    assert not [secret for secret in ("سري", "test.csv", str(work.folder.parent)) if secret in mail.body(0)]
    notified(work, BAD, rules={"broken": "select nothing from rows"}, notify=[VENDOR_MAIL, OWNER_HOOK])
    assert len(mail.messages) == 1
    assert "has no column 'nothing'" in webhook.posts[-1]["message"]


def test_a_dead_channel_backs_off_and_holds_up_no_other(work, webhook, mail):
    mail.stop()
    contract = notified(work, BAD, notify=[VENDOR_MAIL, OWNER_HOOK])
    notified(work, GOOD, notify=[VENDOR_MAIL, OWNER_HOOK])
    send_due(contract, work.store)
    assert len(webhook.posts) == 2
    assert [len(each.attempts) for each, _ in unsent(contract, Outbox(work.store.history("set")))] == [2, 0]
    for text in "xyz":
        work.audit({"a.csv": texts(text, text)}, notify=[VENDOR_MAIL, OWNER_HOOK])
    assert prune(work.store, keep=1).audits == 1
    listing = work.run("outbox", "contract.yaml")
    assert (listing.returncode, "waits for notify[0] (vendor)" in listing.stderr) == (1, True)
    mail.start()
    assert work.run("outbox", "contract.yaml", "--send").returncode == 0
    assert ["rejected" in subject for subject in mail.subjects()] == [True, False]
    assert list(mail.attachments(0)) == ["findings.xlsx"]


def test_a_corrected_url_takes_the_waiting_notice_and_a_refused_file_is_left_out(work, webhook):
    notified(work, BAD, notify={"url": f"nowhere://{SECRET}", "audience": "vendor"})
    contract = api.resolve(work.contract(BAD, notify=VENDOR_HOOK), work.store)
    webhook.largest = 3000
    send_due(contract, work.store, at_once=True)
    assert [post["attachments"] for post in webhook.posts] == [[]]
    assert not [path for path in work.store.home.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]


def test_notify_is_refused_before_the_work(work, monkeypatch):
    monkeypatch.delenv("HOOK", raising=False)
    done = work.run("run", work.contract(BAD, notify=OWNER_HOOK), "--notify")
    assert (done.returncode, work.store.history("set").deliveries()) == (2, [])
    assert "notify[0] (owner): the environment variable HOOK is not set" in done.stderr


def test_the_documented_cron_line_passes_the_secrets_on(work, webhook, monkeypatch):
    manual = (Path(__file__).parent.parent / "docs/operating.md").read_text()
    command = re.search(r"(?m)^ +0 \* \* \* \* +cd \S+ && (.*)$", manual)[1]
    work.write({"reviews.yaml": work.contract(GOOD, source="../data", notify=VENDOR_HOOK).read_text()}, "contracts")
    work.write({"secrets.env": f"HOOK={webhook.url}\n"}, ".")
    monkeypatch.delenv("HOOK")
    subprocess.run(["sh", "-c", command.replace(".venv/bin/corpus-audit", shlex.quote(COMMAND))], check=True)
    assert outcomes(webhook.titles()) == ["accepted"]


def test_a_channel_needs_its_audience(work):
    with pytest.raises(ContractError, match="notify: say who reads this channel: add `audience: vendor`"):
        work.audit(GOOD, notify={"url": "${HOOK}"})


def test_slow_receivers_get_a_notice_once(work, webhook, mail):
    webhook.delay = mail.delay = 4.5
    contract = notified(work, BAD, notify=BOTH)
    send_due(contract, work.store, at_once=True)
    assert (len(webhook.posts), len(mail.messages), unsent_in_words(contract, work.store)) == (1, 1, [])


def test_receivers_that_never_answer_get_three_copies_and_then_the_next_notice(work, webhook, mail, monkeypatch):
    monkeypatch.setattr(transport, "ANSWER_WAIT_S", 0.5)
    webhook.delay = mail.delay = 1.5
    contract = notified(work, BAD, notify=[VENDOR_MAIL, VENDOR_HOOK])
    for _ in range(4):
        send_due(contract, work.store, at_once=True)
    assert ["did not answer in time" in line for line in unsent_in_words(contract, work.store)] == [True, True]
    webhook.delay = mail.delay = 0
    monkeypatch.setattr(transport, "ANSWER_WAIT_S", 40)
    notified(work, GOOD, notify=[VENDOR_MAIL, VENDOR_HOOK])
    assert outcomes(webhook.titles()) == outcomes(mail.subjects()) == ["rejected"] * 3 + ["accepted"]


@pytest.mark.parametrize("second", [",gone@example.com", "&cc=gone@example.com", "&bcc=gone@example.com"])
def test_a_refused_address_is_given_up_and_the_owner_is_told(work, webhook, mail, monkeypatch, second):
    monkeypatch.setenv("VENDOR_MAIL", mail.url + second)
    mail.refusals["gone@example.com"] = "550 No such user"
    for files in (BAD, GOOD):
        contract = notified(work, files, notify=BOTH)
        send_due(contract, work.store, at_once=True)
    assert outcomes(mail.subjects()) == ["rejected", "accepted"]
    assert mail.asked_for.count("gone@example.com") == 2
    alerts = [post["message"] for post in webhook.posts if "did not get through" in post["title"]]
    assert ["answered 550 for gone@example.com" in alert for alert in alerts] == [True, True]

    monkeypatch.setenv("VENDOR_MAIL", mail.url + second.replace("gone", "mended"))
    send_due(contract, work.store)
    assert outcomes(mail.subjects("mended")) == outcomes(mail.subjects("vendor")) == ["rejected", "accepted"]
    assert unsent_in_words(contract, work.store) == []


def test_a_full_mailbox_holds_up_only_its_own_notices(work, mail, monkeypatch):
    monkeypatch.setenv("VENDOR_MAIL", mail.url + ",full@example.com")
    mail.refusals["full@example.com"] = "452 Mailbox full"
    for files in (BAD, GOOD):
        contract = notified(work, files, notify=VENDOR_MAIL)
    assert (outcomes(mail.subjects("vendor")), mail.subjects("full")) == (["rejected", "accepted"], [])
    assert "waits for notify[0] (vendor): the mail server answered 452" in unsent_in_words(contract, work.store)[0]
    mail.refusals.clear()
    send_due(contract, work.store, at_once=True)
    assert outcomes(mail.subjects("full")) == outcomes(mail.subjects("vendor")) == ["rejected", "accepted"]


@pytest.mark.parametrize(("status", "requests"), [(404, 1), (429, 3), (503, 3)])
def test_only_a_lasting_refusal_ends_the_tries(work, webhook, status, requests):
    webhook.status = status
    contract = notified(work, GOOD, notify=VENDOR_HOOK)
    for _ in range(2):
        send_due(contract, work.store, at_once=True)
    assert len(webhook.requests) == requests
    webhook.status = 200
    send_due(contract, work.store, at_once=True, again=True)
    assert outcomes(webhook.titles()) == ["accepted"]


@pytest.mark.parametrize("typo", [{"text": "txet"}, {"text": "text", "label": "lable"}])
def test_a_column_that_no_delivery_has_had_is_first_the_owners_problem(work, webhook, mail, typo):
    files = {"a.csv": texts("p", "q", label="xy")}
    contract = notified(work, files, columns=typo, notify=BOTH)
    assert (mail.messages, outcomes(webhook.titles())) == ([], ["waiting for your decision"])
    assert "No delivery has ever had the column" in unsent_in_words(contract, work.store)[0]
    mended = {"text": "text", "label": "label"}
    notified(work, files, columns=mended, notify=BOTH)
    notified(work, {"a.csv": [{"other": "r"}]}, columns=mended, notify=BOTH)
    assert outcomes(mail.subjects()) == ["accepted", "rejected"]


def test_a_piped_preview_of_the_owners_notice_has_no_private_text(work):
    work.write({"test.csv": "نص سري,x\nسري آخر,y\n"}, "private")
    work.audit(GOOD, splits={"a": "a.csv", "test": {"files": "test.csv", "source": "private"}})
    printed = work.run("notice", "--audience", "owner").stdout
    assert ("is not audited" in printed, "سري" in printed) == (True, False)


def test_a_mistyped_file_name_does_not_take_back_an_acceptance(work, mail):
    notified(work, GOOD, notify=VENDOR_MAIL)
    notified(work, GOOD, splits={"a": "aa.csv"}, notify=VENDOR_MAIL)
    assert outcomes(mail.subjects()) == ["accepted"]


def test_a_changed_outcome_says_what_it_replaces(work, mail):
    for labels in (["x"], ["x", "y"]):
        columns = {"text": "text", "label": "label"}
        notified(work, {"a.csv": texts("p", "q", label="xy")}, columns=columns, labels=labels, notify=VENDOR_MAIL)
    assert "contract" not in mail.body(0).partition("What to do:")[2]
    assert "is accepted. This replaces the notice that it was rejected." in mail.body(1)
    assert "Checked: " in mail.body(1)


def test_a_pruned_delivery_can_be_rejected_with_a_notice(work, webhook):
    for text in "abcd":
        work.audit({"a.csv": texts("p", text)}, notify=VENDOR_HOOK)
    prune(work.store, keep=1)
    assert work.run("reject", "contract.yaml", "1", "--reason", "Not ordered.", "--notify").returncode == 0
    assert "is rejected.\n\nThis is the owner's decision. Not ordered." in webhook.posts[0]["message"]


def test_a_short_channel_gets_every_check_and_the_end_in_one_message(work, webhook, monkeypatch):
    monkeypatch.setattr(NotifyJSON, "body_maxlen", 1000)  # As Teams has.
    rules = {f"rule_{number}": "select * from rows" for number in range(12)}
    notified(work, BAD, rules=rules, notify=VENDOR_HOOK)
    [post] = webhook.posts
    assert [name for name in rules if f"FAIL {name}" not in post["message"]] == []
    assert post["message"].endswith("the owner of the audit has a copy.")


def test_a_variable_is_encoded_where_it_is_a_part_of_a_url(work, webhook, monkeypatch):
    password = "p@ss/w:rd#?&%41 x"
    for name, value in {"PASSWORD": password, "HOST": f"127.0.0.1:{webhook.server_port}", "ROUTE": "a/b"}.items():
        monkeypatch.setenv(name, value)
    notified(work, GOOD, notify={"url": "json://me:${PASSWORD}@${HOST}/${ROUTE}", "audience": "vendor"})
    [(path, headers)] = webhook.requests
    assert (path, base64.b64decode(headers["Authorization"].split()[1]).decode()) == ("/a/b", f"me:{password}")
    assert expanded_url("${HOOK}?key=${ROUTE}") == f"{webhook.url}?key=a%2Fb"
