"""Find what stands in a cell in place of real text: placeholders, refusals, boilerplate, loops and markup."""
