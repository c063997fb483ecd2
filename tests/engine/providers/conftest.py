import pytest

from tests.scripted import ScriptedModel


@pytest.fixture
def server():
    with ScriptedModel() as model:
        yield model
