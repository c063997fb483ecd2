import json
from pathlib import Path

import pytest

from resolver import describe

CASES = [json.loads(line) for line in Path(__file__).with_name("sentence-cases.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_required_wording(case):
    got = describe(**{key: case.get(key) for key in ("name", "input", "output", "app_name", "title", "root")})._asdict()

    assert {key: got[key] for key in case.get("expect", {})} == case.get("expect", {})
    assert {key: got[key][: len(start)] for key, start in case.get("starts", {}).items()} == case.get("starts", {})
