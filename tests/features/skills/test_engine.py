import io
import random
import zipfile

import pytest

from playground.actions.agents import import_agent
from playground.domain.errors import Refusal
from playground.engine.agent_files import read_agent_file
from playground.features.skills.engine.bundles import bundles_in, entry_of
from playground.features.skills.engine.uploads import unzipped, zipped

SKILL = "---\nname: café-notes\ndescription: Writes café notes. Use when asked.\n---\n\n# Notes\n\nBe brief.\n"


def load(data, path="SKILL.md"):
    (bundle,) = bundles_in([entry_of(path, data.encode() if isinstance(data, str) else data)])
    return bundle


def with_description(text):
    return f"---\nname: a\n{text}\nlicense: MIT\n---\nBody"


@pytest.mark.parametrize(
    "data",
    [
        SKILL.replace("\n", "\r\n").encode("utf-8-sig"),
        SKILL.replace("\n", "\r"),
        SKILL.encode("utf-16"),
        SKILL.encode("cp1252"),
        f"\n\n{SKILL}",
        SKILL.replace("\n", "  \n", 4),
        SKILL.replace("name: ", "Name:"),
        SKILL.replace("description", "\x1b[32mdescription\x1b[0m"),
        SKILL.replace(": ", ":\t"),
        SKILL.replace(": ", ":\xa0"),
        SKILL.replace("é-", "e\u0301-"),
    ],
)
def test_a_skill_as_people_save_it_reads_like_a_clean_one(data):
    found = load(data).manifest

    assert (found.name, found.description) == ("café-notes", "Writes café notes. Use when asked.")
    assert found.body == "# Notes\n\nBe brief."


@pytest.mark.parametrize(
    ("line", "description"),
    [
        ("description: Use when: asked", "Use when: asked"),
        ("description: Use when: asked\n  twice", "Use when: asked twice"),
        ("description: >-\n  One\n\n  two", "One two"),
        ("description: |\n\tOne: 1\n\ttwo", "One: 1 two"),
        ('description: "Say \\"hi\\""\nhint: a: b', 'Say "hi"'),
        ('description: "Quoted" start', '"Quoted" start'),
        ("description: no", "no"),
        ("description: [Beta] Use it", "[Beta] Use it"),
        ("description: !!python/name:os.system x", "x"),
    ],
)
def test_loose_front_matter_loads(line, description):
    assert load(with_description(line)).manifest.description == description


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (with_description("description: Fixes bug #12 fast"), "comment"),
        (with_description(f"description: {'x' * 1100}"), "1,024"),
        (with_description("description: x\nallowed-tools: Bash"), "allowed-tools are ignored"),
        ("---\nname: PDF Tools\ndescription: x\n---", "called pdf-tools"),
        ("---\ndescription: x\n---", "called my-folder"),
    ],
)
def test_what_strays_from_the_format_is_warned_of(text, warning):
    assert warning in " ".join(load(text, "My Folder/skill.md").warnings)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("", "empty"),
        ("# Title", "must start with front matter"),
        ("---\nname: a\ndescription: b\n", "start and end"),
        ("---\nname: a\n---", "no description"),
        ("---\ndescription: a\n---", "no name"),
        ("---\nname: a\nname: b\ndescription: c\n---", "twice"),
        ("---\nname: a\ndescription: [b, c]\n---", "must be text"),
        (f"---\nname: {'a' * 65}\ndescription: b\n---", "64 characters"),
        (f"---\nname: a\nx: {'[' * 5000}\n---", "no description"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(32)) * 4, "not a text file"),
    ],
)
def test_what_cannot_load_is_refused_with_its_cause(data, cause):
    with pytest.raises(Refusal, match=cause):
        load(data)


def test_a_zip_gives_each_skill_without_litter_or_secrets():
    other = SKILL.replace("café-notes", "other").encode()
    files = {
        "repo/README.md": b"x",
        "repo/a/SKILL.md": SKILL.encode(),
        "repo\\a\\refs\\x.md": b"X",
        "repo/a/.env": b"K=1",
    }
    files |= {"repo/a/.DS_Store": b"", "__MACOSX/repo/b/._SKILL.md": b"\0", "repo/b/SKILL.md": other}

    first, second = bundles_in(unzipped(zipped(files | {"repo/b/example/SKILL.md": b"An example"})))

    assert (first.files, list(second.files)) == ({"refs/x.md": b"X"}, ["example/SKILL.md"])
    assert ".env was left out" in first.warnings[0]


@pytest.mark.parametrize(
    "path", ["../x", "/etc/x", "a/../../x", "..\\x", "C:\\x", "a//b", "a\nb", "a\u202eb", "x" * 401, "./SKILL.md"]
)
def test_an_odd_path_is_refused(path):
    with pytest.raises(Refusal, match=r"The path|two files"):
        bundles_in(unzipped(zipped({"SKILL.md": SKILL.encode(), path: b"x"})))


def zip_with(data, *, method=zipfile.ZIP_DEFLATED, **claims):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("SKILL.md", SKILL)
        archive.writestr("odd", data, method)
        for name, value in claims.items():
            setattr(archive.getinfo("odd"), name, value)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("size", "options", "cause"),
    [
        (31 << 20, {}, "most is 30 MB"),
        (31 << 20, {"file_size": 10}, "damaged"),
        (10, {"method": zipfile.ZIP_BZIP2}, "unusual way"),
        (10, {"external_attr": 0o120777 << 16}, "symbolic link"),
        (10, {"flag_bits": 1}, "password"),
    ],
)
def test_a_zip_that_is_not_what_it_seems_is_refused(size, options, cause):
    with pytest.raises(Refusal, match=cause):
        bundles_in(unzipped(zip_with(bytes(size), **options)))


def test_a_damaged_zip_never_crashes():
    sound, chance, refused = zip_with(b"text" * 50), random.Random(7), 0
    for _ in range(500):
        data = bytearray(sound)
        data[chance.randrange(len(data))] = chance.randrange(256)
        try:
            bundles_in(unzipped(bytes(data)))
        except Refusal:
            refused += 1
    assert refused > 100


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_an_agent_file_loads_in_any_usual_encoding_and_loses_its_key_id(encoding):
    config = read_agent_file('{"name": "Café",\r\n "id": "x", "model_key": "abc"}'.encode(encoding)).config

    assert (config.name, config.model_key) == ("Café", "")


def test_an_agent_file_loads_from_inside_a_markdown_fence():
    assert read_agent_file(b'```json\n{"name": "A"}\n```\n').config.name == "A"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"name": "A",}', "Line 1, column"),
        ("[1]", "not an agent"),
        ('{"name": "A", "name": "B"}', "twice"),
        ('{"name": "A", "colour": 1}', "colour"),
        ('{"version": 2, "agent": {}}', "version 1"),
        ('{"agent": {"name": "A"}, "permissions": {}}', "permissions"),
        ('{"agent": {"name": "A"}, "skills": {"s": {"SKILL.md": 1}}}', "In the skill s"),
        ("[" * 100_000, "too deeply"),
    ],
)
def test_a_bad_agent_file_is_refused_with_its_cause(owner, text, cause):
    with pytest.raises(Refusal, match=cause):
        import_agent(owner, read_agent_file(text.encode()))
