"""An MCP server over stdio, by hand, so that it can do what no SDK would. Usage: rough.py FOLDER

It lists FOLDER/tools.json two to a page, and notes its process ids and every message in FOLDER.
A tool behaves as its `do` argument says, and otherwise echoes its name and arguments.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

folder = Path(sys.argv[1])
asking = {}
EMPTY = {"type": "object", "properties": {}}


def note(name, line):
    with (folder / name).open("a") as file:
        print(line, file=file)


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def say(request, text):
    send(id=request, result={"content": [{"type": "text", "text": text}]})


def call(request, params):
    arguments = params.get("arguments", {})
    match arguments.get("do"):
        case "hang":
            send(
                method="notifications/progress",
                params={**params["_meta"], "progress": 1, "total": 3, "message": "Packing"},
            )
        case "block":
            time.sleep(600)
        case "die":
            sys.exit("Segmentation fault, more or less")
        case "refuse":
            send(id=request, error={"code": -32602, "message": "No such project"})
        case "return":
            send(id=request, result=arguments["result"])
        case "env":
            say(request, json.dumps(dict(os.environ)))
        case "spawn":
            note("pids", subprocess.Popen(["sleep", "600"], start_new_session=True).pid)
            say(request, "spawned")
        case "change":
            (folder / "tools.json").write_text(json.dumps(arguments["tools"]))
            send(method="notifications/tools/list_changed")
            say(request, "changed")
        case "ask":
            asking[f"q{request}"] = request
            schema = {"type": "object", "properties": {"size": {"type": "integer"}}, "required": ["size"]}
            question = arguments.get("question") or {"message": "Which size?", "requestedSchema": schema}
            send(id=f"q{request}", method="elicitation/create", params=question)
        case "ask_later":
            asking["later"] = request
        case "end_during_question":
            send(id="later", method="elicitation/create", params={"message": "Sure?", "requestedSchema": EMPTY})
            asking["beside"] = request
        case "end_that":
            say(asking.pop("beside"), "Ended")
            say(request, "Done")
        case _:
            say(request, f"{folder.name} ran {params['name']} with {json.dumps(arguments)}")


note("pids", os.getpid())
if (folder / "broken").exists():
    sys.exit((folder / "broken").read_text())
print("Rough server starting…", flush=True)
for line in sys.stdin:
    note("messages", line.strip())
    message = json.loads(line)
    match message.get("method"):
        case "initialize":
            about = {"name": "rough-server-impl", "title": "Rough Works", "version": "1"}
            abilities = {"tools": {"listChanged": True}}
            advice = {"instructions": path.read_text()} if (path := folder / "instructions").exists() else {}
            send(
                id=message["id"],
                result={"protocolVersion": "2025-11-25", "capabilities": abilities, "serverInfo": about, **advice},
            )
        case "tools/list":
            tools = json.loads((folder / "tools.json").read_text())
            start = int((message.get("params") or {}).get("cursor", 0))
            end = start + max(2, len(tools) // 10)
            send(
                id=message["id"], result={"tools": tools[start:end]} | ({"nextCursor": str(end)} if tools[end:] else {})
            )
        case "tools/call":
            call(message["id"], message["params"])
        case None:
            say(asking.pop(message["id"]), json.dumps(message.get("result")))
        case _ if "id" in message:
            send(id=message["id"], error={"code": -32601, "message": "Method not found"})
