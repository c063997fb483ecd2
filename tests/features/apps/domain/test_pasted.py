import json

import pytest

from playground.domain.errors import Invalid
from playground.features.apps.domain.addresses import Address
from playground.features.apps.domain.pasted import read_pasted

ENTRY = '"git": {"command": "uvx", "args": ["mcp-server-git", "http://x//y,]"], "env": {"PORT": 80}}'
CLEAN = '{"mcpServers": {' + ENTRY + "}}"


def read(text):
    return read_pasted(text if isinstance(text, str) else json.dumps({"servers": text}), home="/home/ada")[0]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + json.dumps(json.loads(CLEAN), indent="\t").replace("\n", "\r\n"),
        '// mine\r{/* a "b" */ "servers": {' + ENTRY + ", // last\n},}",
        '{"editor.fontSize": 12, "mcp": {"inputs": [], "servers": {' + ENTRY + "}}}",
        '"mcpServers": {' + ENTRY + "},",
        ENTRY,
        f"```json\n{CLEAN}\n```",
        CLEAN.replace(": ", ":\u00a0"),
        CLEAN.replace('"', "”"),
        '{"mcpServers": {' + ENTRY + '}, "mcpServers": {}}',
        '{"git": {"command": "uvx mcp-server-git \'http://x//y,]\'", "env": {"PORT": "80"}}}',
        *(CLEAN.replace('"env"', f'"{key}"') for key in ("environment", "envs", "environmentVariables", "Env")),
        *(CLEAN.replace('{"PORT": 80}', env) for env in ('["PORT=80"]', '[{"name": "PORT", "value": "80"}]')),
        CLEAN.replace('"command"', '"cmd"').replace('"args"', '"arguments"'),
        CLEAN.replace('"command": "uvx"', '"command": {"path": "uvx"').replace("80}", "80}}"),
        CLEAN.replace('"command"', '"transport": {"type": "stdio", "command"').replace("80}", "80}}"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(text):
    [app] = read(text)

    assert (app.slug, app.address) == ("git", Address(("uvx", "mcp-server-git", "http://x//y,]"), env={"PORT": "80"}))
    assert app.unused == ()


def test_every_spelling_of_a_header_is_taken_and_every_other_key_is_named():
    entry = {"type": "sse", "url": "https://a.test/mcp", "httpUrl": "https://b.test", "env": {"A": "1"}, "tools": []}
    entry |= {"http_headers": {"A": "{env:A}"}, "requestInit": {"headers": {"B": "2"}, "mode": "cors"}}
    entry |= {"env_http_headers": {"C": "SEA"}, "bearer_token_env_var": "TOKEN"}

    [app], beside = read_pasted(
        json.dumps({"theme": "dark", "mcp": {"inputs": [1], "servers": {"a": entry}}}), home="/"
    )

    assert app.address.headers == {
        "A": "${input:A}",
        "B": "2",
        "C": "${input:SEA}",
        "Authorization": "Bearer ${input:TOKEN}",
    }
    assert (app.unused, beside) == (("type", "httpUrl", "env", "requestInit.mode"), ["theme", "mcp.inputs"])


def test_a_key_with_capitals_is_the_name_and_a_url_may_be_spelled_three_ways():
    apps = read(
        {"Google Calendar": {"serverUrl": "https://a.test/mcp"}, "b": {"httpUrl": "https://b.test", "disabled": True}}
    )

    assert [(app.slug, app.name, app.address.url, app.disabled) for app in apps] == [
        ("google-calendar", "Google Calendar", "https://a.test/mcp", False),
        ("b", "", "https://b.test", True),
    ]


def test_a_variable_becomes_a_key_that_each_user_enters():
    env = {"A": "${input:gh-token}", "B": "${env:OPENAI_API_KEY}", "C": "${LEVEL:-info}", "D": "${userHome}/x"}

    [app] = read({"a": {"command": "x", "env": env}})

    assert app.address.inputs == ["gh-token", "OPENAI_API_KEY"]
    filled = app.address.with_keys({"gh-token": r"\1", "OPENAI_API_KEY": "2"})
    assert filled.env == {"A": r"\1", "B": "2", "C": "info", "D": "/home/ada/x"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "Paste"),
        ('/* a\nb */ {"servers": {\n"a" 1}}', "Line 3, column 5"),
        (r'{"a": {"command": "C:\Users\x"}}', "backslash twice"),
        ("[" * 100_000, "too deeply"),
        ('{"mcpServers": {}}', "No servers found"),
        ('{"a": {"command": "x"}, "a": {"command": "y"}}', "listed twice"),
        ({"A b": {"command": "x"}, "a-b": {"command": "x"}}, "also becomes “a-b”"),
        ({"builtin": {"command": "x"}}, "can't be a slug"),
        ({"a": {"command": "x", "args": ["${workspaceFolder}"]}, "b": {}}, r"(?s)a: Replace.*b: It has neither"),
        ({"a": {"command": "x", "args": ["${input:path}"]}}, "only environment values and headers"),
        ({"a": {"command": "x", "envFile": ".env"}}, "envFile"),
        ({"a": {"command": "x", "env": {"A": "1"}, "environment": {"A": "2"}}}, "“A” is given twice"),
        ({"a": {"command": "x", "environment": "A=1"}}, "“environment” must be an object"),
        ('{"servers": {"a": {"command": "x"}}, "mcpServers": {"a": {"command": "y"}}}', "listed twice"),
        ({"a": {"url": "file:///x"}}, "http://"),
        ({"a": {"url": "https://a.test", "headers": {"A": "1\r\nB: 2"}}}, "one line"),
    ],
)
def test_what_cannot_be_used_is_refused_with_its_cause(text, cause):
    with pytest.raises(Invalid, match=cause):
        read(text)
