"""A tree of error categories, with the weight of each severity."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from corpus_audit.contract.sections import Name, Section
from corpus_audit.errors import ContractError

BUILT_IN = ("lqm", "mqm")
NO_ERRORS = ("no error", "hotw test")
"""As a category or a severity, these mark a line that reports no error."""
Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Weights = dict[Name, Weight | dict[Name, Weight]]
Branch = tuple[str, ...]


def plain_name(name: str) -> str:
    """Return a name without letter case, punctuation or the word 'and'."""
    letters = (
        c if unicodedata.category(c)[0] in "LMN" else " " for c in unicodedata.normalize("NFKC", name).casefold()
    )
    return " ".join(word for word in "".join(letters).split() if word != "and")


class Taxonomy(Section):
    score: Literal["lqm_score", "mqm_penalty"] = "lqm_score"
    """The score that its reports lead with."""
    weights: Weights = {}
    """By severity; by category, whatever the severity; or by category and then severity."""
    categories: dict[str, Any] | list[Any]

    def with_weights(self, weights: Mapping[str, Any]) -> Taxonomy:
        return Taxonomy(score=self.score, weights={**self.weights, **weights}, categories=self.categories)

    def branch(self, category: str) -> Branch | None:
        """Return the branch of a name at any level, or of a path such as Fluency/Grammar, which may skip levels."""
        words = plain_name(category).split()
        found = self._below((), words) if words else []
        return min(found, key=len, default=None)

    def severities(self) -> list[str]:
        return list(dict.fromkeys(severity for _, severity in self._weights if severity))

    def weight(self, category: str, severity: str) -> float | None:
        """Return the most specific weight that fits, or None if none does."""
        branch = self.branch(category) or ()
        keys = ((branch[:depth], s) for depth in range(len(branch), -1, -1) for s in (plain_name(severity), ""))
        return next((self._weights[key] for key in keys if key in self._weights), None)

    def names(self) -> list[str]:
        return ["/".join(branch) for branch in self._spellings]

    def _below(self, above: Branch, words: list[str]) -> list[Branch]:
        found = []
        for branch, spellings in self._spellings.items():
            if len(branch) > len(above) and branch[: len(above)] == above:
                for rest in (words[len(name) :] for name in spellings if words[: len(name)] == name):
                    found += self._below(branch, rest) if rest else [branch]
        return found

    @cached_property
    def _spellings(self) -> dict[Branch, list[list[str]]]:
        return dict(_nodes((), self.categories))

    @cached_property
    def _weights(self) -> dict[tuple[Branch, str], float]:
        weights = {}
        for name, weight in self.weights.items():
            branch = self.branch(name)
            if not isinstance(weight, dict):
                weights[(branch, "") if branch else ((), plain_name(name))] = weight
            elif branch:
                weights |= {(branch, plain_name(severity)): each for severity, each in weight.items()}
        return weights


def load_taxonomy(name: str) -> Taxonomy:
    """Return a built-in taxonomy, or the one in a file."""
    return _built_in(name) if name in BUILT_IN else _read(Path(name))


@cache
def _built_in(name: str) -> Taxonomy:
    return _read(Path(__file__).parent / "taxonomies" / f"{name}.yaml")


def _read(path: Path) -> Taxonomy:
    try:
        taxonomy = Taxonomy.model_validate(YAML(typ="base", pure=True).load(path.read_text(encoding="utf-8-sig")))
        if taxonomy.names():
            return taxonomy
        problem = "it has no categories"
    except ValidationError as error:
        problem = "; ".join(f"{'.'.join(map(str, item['loc'][:2]))}: {item['msg']}" for item in error.errors()[:2])
    except (OSError, UnicodeError, YAMLError, RecursionError) as error:
        problem = getattr(error, "strerror", None) or " ".join(str(error).split())[:300]
    raise ContractError(
        f"spans.taxonomy: {path} cannot be used: {problem}. "
        "Give lqm, mqm, or a YAML file with `categories` and `weights`."
    )


def _nodes(above: Branch, tree: Any) -> Iterator[tuple[Branch, list[list[str]]]]:
    if isinstance(tree, list):
        for item in tree:
            yield from _nodes(above, item)
    elif tree:
        for key, below in (tree if isinstance(tree, dict) else {tree: None}).items():
            names = re.split(r"\s*\|\s*", str(key).strip())
            yield (*above, names[0]), [words for name in names if (words := plain_name(name).split())]
            yield from _nodes((*above, names[0]), below)
