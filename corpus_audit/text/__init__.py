"""Functions over arrays of text: normalizing, folding, n-grams, similarity and language."""
