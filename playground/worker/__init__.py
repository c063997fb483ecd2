"""Runs turns and background checks."""
