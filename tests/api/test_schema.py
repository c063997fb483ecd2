"""Schemathesis sends every route what its schema allows, and what it forbids. No answer may be a 500."""

import os
import socket
import subprocess
from collections import Counter
from contextlib import suppress

import pytest
import schemathesis
from django.apps import apps
from django.core.wsgi import get_wsgi_application
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode

from playground.actions.accounts import create_token
from playground.actions.calls import Assessment
from playground.actions.decisions import approve_call
from playground.actions.queue import send_message
from playground.actions.sessions import create_session
from playground.actions.turns import claim_turn, open_step, record_reply
from playground.domain.gate import Subject
from playground.domain.messages import AssistantMessage, CallRequest
from playground.domain.steps import Reply, StepRequest
from playground.models.agents import Agent

EXAMPLES = int(os.environ.get("SCHEMA_EXAMPLES", "4"))  # for each route, valid and then invalid
QUICK = settings(
    max_examples=EXAMPLES,
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)


def refuse(*_, **__):
    raise OSError("This test starts no program and reaches no host.")


def waiting_session(agent):
    """With a grant, and a call that waits."""
    claim = claim_turn(send_message(create_session(agent), "Go").pk)
    requests = [CallRequest(id=tool, name=tool, arguments={}) for tool in ("write", "bash")]
    calls = [(request, Assessment(Subject("builtin", request.name), schema={"type": "object"})) for request in requests]
    step = open_step(claim, "demo", StepRequest("", [], [], {}), [], None)
    record_reply(claim, step.pk, Reply(AssistantMessage(calls=requests), 1, 1), calls, None)
    if call := step.turn.calls.filter(name="write", state="waiting").first():
        approve_call(call, by=agent.user, always=True)
    return step.turn


def real_ids(turn):
    """Made-up ids would all end at 404."""
    tables = {f"{table._meta.model_name}_id": table for table in apps.get_app_config("playground").get_models()}
    ids = {name: table.objects.values_list("pk", flat=True).first() for name, table in tables.items()}
    own = {"agent_id": turn.session.agent_id, "session_id": turn.session_id, "turn_id": turn.pk}
    return ids | own | {"call_id": turn.calls.get(name="bash").pk}


@pytest.mark.timeout(150 * EXAMPLES)
def test_no_request_gets_a_server_error(transactional_db, api, monkeypatch):
    agent = Agent.objects.get(pk=api.post("agents", {"name": "A"}, expect=201)["id"])
    # Generated commands and addresses are only ever stored: no runner is started, and nothing can leave the process.
    for owner, name in [(socket, "getaddrinfo"), (socket.socket, "connect"), (subprocess.Popen, "_execute_child")]:
        monkeypatch.setattr(owner, name, refuse)
    schema = schemathesis.openapi.from_wsgi("/api/openapi.json", get_wsgi_application())
    headers = {"Authorization": f"Bearer {create_token(api.user)}"}
    order = ["post", "get", "put", "patch", "delete"]
    operations = sorted((found.ok() for found in schema.get_all_operations()), key=lambda op: order.index(op.method))
    statuses, errors = Counter(), {}

    def send(case, ids):
        for name in case.path_parameters or {}:
            if ids.get(name) and statuses.total() % 6:
                case.path_parameters[name] = str(ids[name])
        response = case.call(headers=headers)
        statuses[response.status_code] += 1
        if response.status_code >= 500:
            errors[case.operation.label] = (case.path_parameters, case.query, case.headers, case.body)

    for operation in operations:
        ids = real_ids(waiting_session(agent))
        for mode in GenerationMode:

            @QUICK
            @given(case=operation.as_strategy(generation_mode=mode))
            def fuzz(case):
                send(case, ids)  # noqa: B023 - it is called at once

            with suppress(Unsatisfiable):  # A route with no input has nothing to forbid.
                fuzz()

    assert errors == {}
    assert all(statuses[status] for status in (200, 201, 202, 404, 409, 422)), statuses
    assert statuses.total() > EXAMPLES * len(operations)
