"""Turns Markdown into safe HTML, whole or as it streams."""
