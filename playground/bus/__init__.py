"""Nudges, live text and job hand-off. The log is the record: anything here may be lost."""
