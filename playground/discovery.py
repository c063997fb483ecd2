"""Finds the modules of a package, so that a page, route, table or toolset is added by adding its file."""

import importlib
import pkgutil
from types import ModuleType
from typing import Any


def modules_of(package: str) -> list[ModuleType]:
    path = importlib.import_module(package).__path__
    return [importlib.import_module(f"{package}.{module.name}") for module in pkgutil.iter_modules(path)]


def exports_of(package: str, name: str) -> list[Any]:
    """The value called `name` in each module that has one, in alphabetical order of module."""
    return [getattr(module, name) for module in modules_of(package) if hasattr(module, name)]
