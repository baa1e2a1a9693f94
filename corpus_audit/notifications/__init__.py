"""Notices to the vendor and the owner: their wording, and sending them."""
