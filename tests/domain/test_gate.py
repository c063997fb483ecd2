import itertools

import pytest

from playground.domain.config import Permissions
from playground.domain.gate import Basis, Subject, judge
from playground.domain.tools import Effect

READ = Subject("builtin", "read", Effect.READ)
WRITE = Subject("builtin", "bash")
QUESTION = Subject("playground", "ask_user", Effect.QUESTION)


@pytest.mark.parametrize(
    ("mode", "decisions"),
    [
        ("allow", ["allow", "allow", "allow"]),
        ("allow_reads", ["allow", "ask", "allow"]),
        ("ask", ["ask", "ask", "allow"]),
        ("deny", ["deny", "deny", "deny"]),
    ],
)
def test_each_mode_treats_reads_writes_and_questions(mode, decisions):
    assert [judge(subject, Permissions(mode=mode)).decision for subject in (READ, WRITE, QUESTION)] == decisions


@pytest.mark.parametrize(("own", "source"), list(itertools.product(["allow", "ask", "deny"], repeat=2)))
def test_a_tools_rule_beats_its_sources_which_beats_the_mode(own, source):
    permissions = Permissions(mode="deny", rules={"builtin:bash": own, "builtin:*": source})

    assert judge(WRITE, permissions).decision == own
    assert judge(READ, permissions).decision == source


def test_a_grant_turns_ask_into_allow_and_never_overrides_deny():
    assert judge(WRITE, Permissions(), granted=True).basis is Basis.GRANT
    assert judge(WRITE, Permissions(rules={"builtin:bash": "deny"}), granted=True).decision == "deny"
    assert judge(WRITE, Permissions(), granted=True, latest=Permissions(mode="deny")).decision == "deny"


def test_newer_permissions_can_only_take_away():
    assert judge(WRITE, Permissions(), latest=Permissions(mode="allow")).decision == "ask"


def test_a_call_that_always_asks_does_so_under_allow_and_a_grant_but_can_be_denied():
    subject = Subject("playground", "commit_revision", always_asks="It changes permissions.")

    assert judge(subject, Permissions(mode="allow"), granted=True).decision == "ask"
    assert judge(subject, Permissions(mode="deny")).decision == "deny"


def test_a_read_outside_the_workspace_asks_and_an_untrusted_identity_takes_no_grant():
    assert judge(Subject("builtin", "read", Effect.READ, outside_workspace=True), Permissions()).decision == "ask"
    assert judge(Subject("builtin", "bash", grantable=False), Permissions(), granted=True).decision == "ask"


def test_of_two_rules_for_one_tool_the_stricter_wins():
    denied_for_the_app = Subject("linear", "delete_issue", rules={"linear:delete_issue": "deny"})

    assert judge(denied_for_the_app, Permissions(rules={"linear:delete_issue": "allow"})).decision == "deny"
