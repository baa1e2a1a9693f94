"""Cells parsed once into the types of their roles: lists of tokens, of labels, of turns and of spans."""
