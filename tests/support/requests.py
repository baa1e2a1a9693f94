"""A reader's request for one file."""

from contextlib import contextmanager

from corpus_audit.contract.parts import Part
from corpus_audit.readers.batches import Request
from corpus_audit.store.database import connect


@contextmanager
def request_for(work, name, content, **part):
    path, scratch = work.write({name: content}) / name, work.store.scratch
    with connect(scratch) as database:
        yield Request(name, path, Part(files=[name], **part), set(), database, scratch)
