"""The invariants, and the audit tables that they share."""
