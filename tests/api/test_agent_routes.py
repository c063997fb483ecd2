from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.utils import timezone

from playground.models.agents import Agent
from tests.fixtures.api import Api


@pytest.fixture
def agent(api):
    return api.post("agents", {"name": "Helper", "permissions": {"rules": {"builtin:bash": "deny"}}}, 201)


def test_an_agent_needs_only_a_name(api):
    agent = api.post("agents", {"name": "Helper"}, 201)

    assert agent == api.get(f"agents/{agent['id']}")
    assert (agent["revision"], agent["model"], agent["effort"], agent["harness"]) == (1, "demo", "medium", "native")
    assert agent["toolsets"] == ["files", "shell", "ask"]
    assert agent["permissions"] == {"mode": "allow_reads", "rules": {}}


def test_a_change_makes_a_revision_and_keeps_what_it_does_not_mention(api, agent):
    changed = api.patch(f"agents/{agent['id']}", {"permissions": {"mode": "allow"}, "message": "Trust it"})

    assert changed == agent | {"revision": 2, "permissions": {"mode": "allow", "rules": {"builtin:bash": "deny"}}}
    assert Agent.objects.get().revision.message == "Trust it"


def test_an_agent_can_be_sent_back_as_it_was_read(api, agent):
    assert api.patch(f"agents/{agent['id']}", agent) == agent
    assert api.patch(f"agents/{agent['id']}", {}) == agent


def test_a_change_based_on_an_old_revision_is_refused(api, agent):
    api.patch(f"agents/{agent['id']}", {"effort": "low", "base_revision": 1})
    api.patch(f"agents/{agent['id']}", {"effort": "high", "base_revision": 1}, 409)

    assert api.get(f"agents/{agent['id']}")["effort"] == "low"


def test_changes_to_different_fields_at_once_are_all_kept(transactional_db, owner, agent):
    changes = {"name": "Other", "effort": "high", "instructions": "Be brief.", "toolsets": ["files"]}

    def change(api, field):
        try:
            api.patch(f"agents/{agent['id']}", {field: changes[field]})
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(change, [Api(owner) for _ in changes], changes))

    assert Api(owner).get(f"agents/{agent['id']}") == agent | changes | {"revision": 5}


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({}, "name"),
        ({"name": " "}, "name"),
        ({"name": "A", "effort": "huge"}, "effort"),
        ({"name": "A", "permisions": {}}, "permisions"),
        ({"name": "A", "permissions": {"mode": "yes"}}, "permissions.mode"),
        ({"name": "A", "workspace": "relative"}, "whole path"),
    ],
)
def test_a_wrong_field_is_named(api, body, named):
    assert named in api.post("agents", body, 422)["detail"]
    assert not Agent.objects.exists()


def test_only_staff_choose_a_host_folder(teammate, outsider, tmp_path):
    body, ordinary = {"name": "A", "workspace": str(tmp_path)}, Api(outsider)

    assert Api(teammate).post("agents", body, 201)["workspace"] == str(tmp_path)
    ordinary.post("agents", body, 403)
    ordinary.patch(f"agents/{ordinary.post('agents', {'name': 'A'}, 201)['id']}", body, 403)


def test_pages_of_a_list_miss_nothing_and_repeat_nothing(api):
    made = {api.post("agents", {"name": f"Agent {number}"}, 201)["id"] for number in range(5)}
    Agent.objects.update(created_at=timezone.now())

    first = api.get("agents?limit=2")
    api.post("agents", {"name": "Meanwhile"}, 201)
    second = api.get(f"agents?limit=2&cursor={first['next']}")
    third = api.get(f"agents?limit=1&cursor={second['next']}")

    assert sorted(item["id"] for page in (first, second, third) for item in page["items"]) == sorted(made)
    assert third["next"] is None
