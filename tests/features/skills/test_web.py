import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from playground.domain.errors import Invalid
from playground.features.skills.engine.bundles import bundles_in
from playground.features.skills.engine.uploads import unzipped, zipped
from playground.features.skills.queries import contents_of
from playground.models.secrets import ModelKey
from tests.fixtures.building import Builder

PICTURE = b"\x89PNG\r\n\x1a\n" + bytes(range(256))


def skill_text(body="Begin with the date.", name="notes"):
    return f"---\nname: {name}\ndescription: Writes release notes.\n---\n{body}\n"


def upload(chat, body="Begin with the date.", files=None):
    data = zipped({"SKILL.md": skill_text(body).encode(), **(files or {})})
    chat.post("/skills/upload", (302,), file=SimpleUploadedFile("notes.zip", data))
    return chat.user.skills.get(name="notes").current


def bring(chat, content, expect=302, **form):
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    return chat.post("/agents/import", (expect,), file=SimpleUploadedFile("a.json", data), **form)


def test_the_model_sees_descriptions_and_reads_the_pinned_version_unasked(chat, model):
    version = upload(chat, files={"refs/long.md": b"x" * 50_000 + b"the end", "logo.png": PICTURE})
    chat.configure(skills=[str(version.pk)])
    upload(chat, "A later version.")
    paths = [{}, {"path": "refs/long.md"}, {"path": "./refs/long.md", "offset": 50_000}, {"path": "logo.png"}]
    paths += [{"path": "../refs/long.md"}, {"name": "other"}]
    model.calls_many(*(("read_skill", {"name": "notes", **more}) for more in paths)).says("Done.")

    turn = chat.send()
    row = turn.completed().rows[0]

    assert "- notes: Writes release notes." in model.requests[0]["messages"][0]["content"]
    assert "Begin with the date" not in str(model.requests[0])
    body, start, rest, binary, outside, unknown = model.tool_results()
    assert body.startswith("Begin with the date.")
    assert "- refs/long.md (50,007 bytes)" in body
    assert start.endswith("of 50,007. Continue with offset=50000.]")
    assert rest == "the end"
    assert ("binary" in binary, "has no file" in outside, "You have: notes" in unknown) == (True, True, True)
    assert (row.sentence, row.detail, turn.calls[0].source) == ("Read a skill", "notes", "playground")


def test_a_skill_is_its_owners_alone(chat, chat_for, teammate):
    version, other = upload(chat), chat_for(teammate)
    url = version.skill.get_absolute_url()

    with pytest.raises(Invalid, match="no skill version"):
        other.configure(skills=[str(version.pk)])
    assert Builder(other).edit({f"skill:{version.pk}": "on"}).config.skills == []
    assert {other.client.get(url + end).status_code for end in ("", "/edit", "/file", "/download")} == {404}
    assert {other.client.post(url + end).status_code for end in ("/edit", "/file", "/remove")} == {404}
    other.post(f"/skills/new?agent={chat.agent.pk}", (404,), text=skill_text())


def test_an_agent_has_one_version_of_a_skill_and_keeps_it_when_the_skill_is_removed(chat):
    first, same, second = upload(chat), upload(chat), upload(chat, "New")
    assert (same, second.number) == (first, 2)
    with pytest.raises(Invalid, match="only one version"):
        chat.configure(skills=[str(first.pk), str(second.pk)])

    chat.configure(skills=[str(first.pk)])
    chat.post(f"{first.skill.get_absolute_url()}/remove", (200,))

    assert "Writes release notes" not in chat.client.get("/skills").content.decode()
    assert "Writes release notes" in Builder(chat).panel("skills")


def test_a_stale_or_refused_edit_keeps_its_text(chat):
    url = upload(chat, files={"a.md": b"A"}).skill.get_absolute_url()
    chat.post(f"{url}/file", (302,), base=1, name="b.md", text="B\r\n")

    stale = chat.post(f"{url}/edit", (409,), base=1, text=skill_text("Mine")).content.decode()
    assert "Mine" in stale
    assert 'name="base" value="2"' in stale
    assert "Kept" in chat.post(f"{url}/file", (422,), base=2, name="../c.md", text="Kept").content.decode()
    assert "Twin" in chat.post("/skills/new", (422,), text=skill_text("Twin")).content.decode()
    chat.post(f"{url}/edit", (302,), base=2, text=skill_text("Mine"))
    chat.post(f"{url}/file?path=a.md", (302,), base=3, delete="")

    (bundle,) = bundles_in(unzipped(chat.client.get(f"{url}/download").content))
    assert (bundle.manifest.body, bundle.files) == ("Mine", {"b.md": b"B\n"})


def test_an_export_carries_skills_but_no_ids_and_imports_as_the_same_agent(chat, chat_for, outsider):
    version = upload(chat, files={"logo.png": PICTURE, "a.md": b"A\r\n"})
    key = ModelKey.objects.create(name="Mine", provider="openai-chat", owner=chat.user)
    chat.configure(skills=[str(version.pk)], model_key=str(key.pk), instructions="Café", permissions={"mode": "ask"})
    other = chat_for(outsider, name="Theirs")
    own = upload(other, "Their own.")

    data = chat.client.get(f"/agents/{chat.agent.pk}/revisions/2/export").content
    bring(other, data)

    assert not [row for row in (key, version, chat.agent) if str(row.pk).encode() in data]
    config, skill = outsider.agents.get(name="Helper").config, outsider.skills.get()
    imported = skill.versions.get(pk=config.skills[0])
    assert config == chat.agent.config.changed({"model_key": "", "skills": config.skills})
    assert (imported.text, contents_of(imported)) == (version.text, contents_of(version))
    assert skill.current == own


def test_an_imported_name_is_one_plain_line(chat):
    bring(chat, {"name": "\x1b[32mRelease\x1b[0m\n\thelper"})

    assert chat.user.agents.get(name="Release helper").config.name == "Release helper"


@pytest.mark.parametrize(
    "fields", [{"workspace": "/"}, {"sandbox": {"network": True}}, {"sandbox": {"folders": ["/"]}}, {"harness": "pi"}]
)
def test_an_import_gets_the_staff_only_checks_and_leaves_nothing_behind(chat_for, outsider, fields):
    chat = chat_for(outsider)
    content = {"agent": {"name": "Brought", **fields}, "skills": {"notes": {"SKILL.md": skill_text()}}}

    assert b"Only staff" in bring(chat, content, 403).content
    assert (outsider.agents.count(), outsider.skills.count()) == (1, 0)

    bring(chat, content, bare="on")
    assert outsider.agents.get(name="Brought").config.builtin_scope == chat.agent.config.builtin_scope
