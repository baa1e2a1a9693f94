"""A folder, zip or Hub repo, turned into pinned files."""
