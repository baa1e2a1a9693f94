"""The keys of a contract that the checks of a text's content read."""

from corpus_audit.contract.parts import Files
from corpus_audit.contract.sections import Name, Names, Section, Value


class Benchmark(Files):
    """The items of a benchmark, which no row may contain."""

    source: Name
    """A folder, file or zip, relative to this file, or hf://datasets/OWNER/NAME[@REV]."""
    text: Names = ["text"]
    """The columns that make up an item."""
    private: bool = True
    """Keep its items out of what is passed on."""


class Embeddings(Section):
    """A model that gives each text a vector."""

    model: Name
    """A Hub id, or a folder relative to this file."""
    revision: Value | None = None
    """A branch, tag or commit of a Hub model."""
