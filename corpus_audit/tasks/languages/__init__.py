"""The language of each column, and references as translations of their texts. These modules load compiled kernels."""
