"""The toolsets that an agent can have are those of the installed features."""

from dataclasses import replace

from playground.domain import feature
from playground.domain.feature import Toolset, installed
from playground.domain.tools import PLAYGROUND


def test_a_toolset_can_be_chosen_only_while_its_feature_is_installed(api, monkeypatch):
    agent = {"name": "Reader", "toolsets": ["files", "postcards"]}
    refusal = api.post("agents", agent, expect=422)
    assert "no toolset called 'postcards'. Choose from files, shell, ask" in refusal["detail"]

    with monkeypatch.context() as patch:
        more = [*installed().toolsets, Toolset("postcards", PLAYGROUND, [], "Postcards")]
        patch.setattr(feature, "_installed", replace(installed(), toolsets=more))
        made = api.post("agents", agent, expect=201)

    assert api.patch(f"agents/{made['id']}", {"name": "Renamed"})["toolsets"] == ["files", "postcards"]
