"""Arabic dialects: the tags that name them, and the words that mark them."""
