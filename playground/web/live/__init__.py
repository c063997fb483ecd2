"""Keeps an open page equal to a fresh load."""
