"""The Django admin, one subject a module."""

from playground.discovery import modules_of

modules_of(__name__)
