"""Every module of tests/fixtures is loaded as a plugin, so a fixture is added by adding its file."""

import os
import pkgutil
from pathlib import Path

import pytest

pytest_plugins = [
    f"tests.fixtures.{module.name}" for module in pkgutil.iter_modules([str(Path(__file__).parent / "fixtures")])
]


def fail_if_skipped_in_ci(report):
    """CI installs everything that a test can need, so a skip there is a test that silently never runs."""
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("CI", "").lower() in {"true", "1"}:
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped in CI. {report.longrepr[-1]}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return fail_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return fail_if_skipped_in_ci((yield))
