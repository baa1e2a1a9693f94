"""Entity F1, equal to conlleval's and to seqeval's default, and token accuracy."""

from collections.abc import Sequence

import numpy as np

from corpus_audit.scoring.tag_sequences import Entities, EntityTags, TagRows
from corpus_audit.scoring.tallies import Array, f1


class TagScorer:
    """The metrics of rows of tags. Plain tags mark no entities, and have only their accuracy."""

    def __init__(self, has_entities: bool = True) -> None:
        self._has_entities = has_entities
        self.signatures = {"entity_f1": "match:type-and-bounds|mode:conlleval|pooled:yes"} if has_entities else {}
        self.signatures["token_accuracy"] = "match:exact|pooled:yes"

    def statistics(self, predicted: TagRows, gold: TagRows) -> Array:
        """Return for each row its right and all tokens, then its right, predicted and gold entities.

        Each predicted row has as many tags as its gold row.
        """
        right = np.flatnonzero(_renumbered(predicted.names, gold.names)[predicted.codes] == _canonical(gold))
        columns = [np.diff(np.searchsorted(right, gold.starts)), np.diff(gold.starts)]
        if self._has_entities:
            guesses, answers = EntityTags(predicted).entities(), EntityTags(gold).entities()
            counted = (guesses.rows[_are_among(guesses, answers)], guesses.rows, answers.rows)
            columns += [np.bincount(rows, minlength=len(gold.starts) - 1) for rows in counted]
        return np.column_stack(columns)

    def scores(self, sums: Array) -> dict[str, Array]:
        scores = {"entity_f1": f1(*sums[:, 2:].T)} if self._has_entities else {}
        return scores | {"token_accuracy": 100 * sums[:, 0] / sums[:, 1]}


def _renumbered(names: Sequence[str], known: Sequence[str]) -> Array:
    """Return the place of each name among the known ones, and their number for a name that they lack."""
    places = {name: place for place, name in enumerate(known)}
    return np.array([places.get(name, len(known)) for name in names], np.int32)


def _canonical(tags: TagRows) -> Array:
    """Return codes that are equal wherever the names are, as they are for nested tags in another order."""
    if len(set(tags.names)) == len(tags.names):
        return tags.codes
    codes: Array = _renumbered(tags.names, tags.names)[tags.codes]
    return codes


def _are_among(guesses: Entities, answers: Entities) -> Array:
    """Return the indices of the guesses that are answers. Each answer is matched once."""
    longest = max(guesses.sizes.max(initial=0), answers.sizes.max(initial=0)) + 1
    type_count = len(answers.type_names) + 1
    guessed_types = _renumbered(guesses.type_names, answers.type_names)[guesses.types]
    guess_keys = (guesses.firsts * longest + guesses.sizes) * type_count + guessed_types
    answer_keys = (answers.firsts * longest + answers.sizes) * type_count + answers.types
    keys = np.concatenate([guess_keys, answer_keys])
    order = np.argsort(keys, kind="stable")
    is_guess, ordered = order < len(guess_keys), keys[order]
    matched: Array = order[:-1][(ordered[:-1] == ordered[1:]) & is_guess[:-1] & ~is_guess[1:]]
    return matched
