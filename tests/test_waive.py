import pytest
from support.commands import invoke
from support.dates import with_today_named
from support.deliveries import texts

from corpus_audit.engine.stored import open_audit
from corpus_audit.errors import ContractError
from corpus_audit.review.waiving import checks_to_waive, waive

FILES = {"train.csv": texts("a", "b", "c"), "test.csv": texts("a", "b", "d")}


def audited(work, files=FILES):
    return work.audit(files, only=["leakage"], waivers="waivers.csv")


def waived(work, findings=(), checks=(), reason="known"):
    with open_audit(work.store, work.store.audits.get(audited(work).result.key)) as opened:
        return waive(opened, work.folder / "waivers.csv", findings, checks, reason)


def test_a_waiver_covers_todays_findings_and_no_new_one(work):
    first, second = audited(work).found("leakage", "finding")
    assert waived(work, [first], reason='=said "fine",\nقديم') == ([first], 0)
    assert waived(work, checks=["leakage"]) == ([second], 1)
    lines = ["finding,reason,date", f'{first},"\'=said ""fine"", قديم",today', f"{second},known,today"]
    assert with_today_named((work.folder / "waivers.csv").read_text()).splitlines() == lines
    assert audited(work, FILES | {"test.csv": texts("d", "b", "a")}).status("leakage", "test") == "pass"
    later = audited(work, FILES | {"test.csv": texts("c", "b", "a")})
    assert (later.status("leakage", "test"), later.checks["leakage", "test"].count) == ("fail", 1)


def test_a_file_that_excel_saved_is_continued_in_its_own_form(work):
    first, second = audited(work).found("leakage", "finding")
    old = f"\ufeffDate;Finding;Who;Reason\r\n2020-01-01;{first};me;old"
    (work.folder / "waivers.csv").write_bytes(old.encode())
    waived(work, checks=["leakage"], reason="a; b")
    written = with_today_named((work.folder / "waivers.csv").read_bytes().decode())
    assert written == old + f'\r\ntoday;{second};;"a; b"\r\n'
    assert audited(work).status("leakage", "test") == "pass"


def test_an_unknown_id_waives_nothing(work):
    with pytest.raises(ContractError, match="has no finding 'leakage-000000000000'"):
        waived(work, ["leakage-000000000000"], ["leakage"])
    assert not (work.folder / "waivers.csv").exists()


def test_a_mistake_in_the_arguments_is_named(work):
    contract = audited(work).result.contract
    for findings, checks, reason, message in [
        ([], [], "known", "Say what to waive"),
        ([], ["leakage"], " ", "--reason is blank"),
        (["7"], [], "known", "no finding's id"),
        ([], ["review"], "known", "cannot be waived"),
    ]:
        with pytest.raises(ContractError, match=message):
            checks_to_waive(contract, findings, checks, reason)
    with pytest.raises(ContractError, match="Add the line `waivers"):
        checks_to_waive(contract.model_copy(update={"waivers": None}), [], ["leakage"], "known")


def test_the_command_takes_several_ids(work):
    ids = audited(work).found("leakage", "finding")
    done = invoke("waive", "contract.yaml", "--finding", *ids, "--reason", "known")
    assert (done.exit_code, done.stdout) == (0, "Waived 2 findings of data, in waivers.csv.\n")
    assert audited(work).verdict == "pass"
