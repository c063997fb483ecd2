"""The Notes area."""
