import json

import pytest
from django.apps import apps
from django.core import serializers
from django.test import Client

from playground.actions.accounts import create_token


@pytest.fixture
def call_api():
    def send(user, method, path, body=None, *, expect=None):
        headers = {"Authorization": f"Bearer {create_token(user)}"}
        response = Client().generic(method, f"/api{path}", json.dumps(body or {}), "application/json", headers=headers)
        assert response.status_code == expect if expect else response.status_code < 300, response.content
        return response.json() if response.content else None

    return send


@pytest.fixture
def add_app(call_api, owner):
    return lambda slug, **fields: call_api(owner, "POST", "/apps", {"slug": slug, **fields}, expect=201)


@pytest.fixture
def all_stored_text():
    tables = apps.get_models()
    tables = [table for table in tables if table._meta.managed]
    return lambda: "".join(serializers.serialize("json", table.objects.all()) for table in tables)
