import gzip
import io
import tarfile

import pytest

from corpus_audit.errors import UnreadableError
from corpus_audit.sources import archive, compression
from corpus_audit.sources.archive import open_archive
from corpus_audit.sources.compression import open_compressed
from corpus_audit.sources.folder import Folder

ROWS = b"text\ncold tea\n"


def tarred(members):
    """A member whose content is text is a link to that name."""
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as file:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname, content = tarfile.SYMTYPE, content, b""
            member.size = len(content)
            file.addfile(member, io.BytesIO(content))
    return out.getvalue()


@pytest.mark.parametrize(
    ("name", "packing"),
    [("d.tar", None), ("d.TGZ", "gzip"), ("d.tar.bz2", "bzip2"), ("d.tar.xz", "xz"), ("d.tar.zst", "zstd")],
)
def test_a_tar_lists_the_same_files_as_its_folder(work, name, packing):
    files = {"مصري.csv": ROWS, "more/b.csv": b"b", ".gitattributes": b"c", ".git/refs/main": b"d"}
    with open_compressed(work.folder / name, packing, "wb") as file:
        file.write(tarred({f"./top/{member}": content for member, content in files.items()}))
    for listing in (open_archive(work.folder / name, work.store), Folder(work.write(files))):
        assert (listing.names, listing.hidden) == (["more/b.csv", "مصري.csv"], [".git/", ".gitattributes"])
        assert (listing.fetch("مصري.csv").read_bytes(), listing.fetch(".gitattributes").read_bytes()) == (ROWS, b"c")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("d.tar", tarred({"a.csv": ROWS, "../out.csv": ROWS}), "leads out of it"),
        ("d.tar", tarred({"a.csv": "b.csv", "b.csv": ROWS}), "is a link"),
        ("d.tar", tarred({"a.csv": ROWS, "b.csv": ROWS})[:1024], "not a whole tar"),
        ("d.tar", ROWS, "not a whole tar"),
        ("d.tgz", gzip.compress(tarred({"a.csv": ROWS}))[:-20], "not a whole gzip"),
        ("d.tgz", gzip.compress(tarred({"a.csv": b"a" * 3_000_000})), "unpacks to"),
        ("d.tar", tarred({f"{n}.csv": b"" for n in range(11)}), "more than 10 files"),
        ("d.7z", b"", "d.7z is a .7z archive, which cannot be read"),
        ("d.zip", b"Rar!\x1a\x07", "d.zip is a .rar archive, which cannot be read"),
    ],
    ids=range(9),
)
def test_a_bad_archive_is_refused(work, monkeypatch, name, content, message):
    monkeypatch.setattr(compression, "INFLATION_CHECKED_FROM", 10**6)
    monkeypatch.setattr(archive, "MAX_FILES", 10)
    with pytest.raises(UnreadableError, match=message):
        open_archive(work.write({name: content}) / name, work.store).fetch("a.csv")


def test_a_rar_in_place_of_the_files_is_named_as_the_cause(work):
    audit = work.audit({"all.rar": b"Rar!"}, "readable", splits={"train": "train.csv"})
    assert "all.rar is a .rar archive, which cannot be read" in audit.result.problems[0]
