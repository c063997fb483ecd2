"""Tables, one subject a module. Import a model from its own module."""

from playground.discovery import modules_of

modules_of(__name__)
