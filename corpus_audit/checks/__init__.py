"""The built-in checks: a folder for each group, and in it a module for each check."""
