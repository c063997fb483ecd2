"""Reads and access checks, shared by pages and the API."""
