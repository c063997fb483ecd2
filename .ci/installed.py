"""Tries an installed `playground` command as a new user would, far from the checkout: `installed.py COMMAND...`."""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from urllib.parse import urljoin


def try_pages(opener, link):
    with opener.open(link, timeout=60) as response:
        assert "/login" not in response.url, "the link did not sign in"
        page = response.read().decode()
    assets = re.findall(r'(?:href|src)="(/static/[^"]+)"', page)
    assert {".css", ".js"} <= {asset[asset.rindex(".") :] for asset in assets}, assets
    for path in [*assets, "/admin/", "/api/docs"]:
        with opener.open(urljoin(link, path), timeout=60) as response:
            assert response.read(), path


def try_turn(opener, link, token):
    def api(path, body=None):
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        request = urllib.request.Request(urljoin(link, f"/api/{path}"), body and json.dumps(body).encode(), headers)
        with opener.open(request, timeout=60) as response:
            return json.load(response)

    [starter] = api("agents")["items"]
    session = api("sessions", {"agent": starter["id"]})["id"]
    api(f"sessions/{session}/messages", {"text": "list the files"})
    while (turn := api(f"sessions/{session}")["turns"][0])["status"] in {"queued", "running"}:
        time.sleep(0.1)
    assert turn["status"] == "completed", turn
    assert "README.md" in turn["calls"][0]["output"], turn
    return turn["calls"][0]["sentence"]


def main(command):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())
    with tempfile.TemporaryDirectory() as folder:
        place = {"cwd": folder, "env": {"PATH": os.defpath, "PLAYGROUND_HOME": f"{folder}/home"}, "text": True}
        token = subprocess.check_output([*command, "token"], timeout=120, **place).strip()
        server = subprocess.Popen([*command, "serve", "--port", "0", "--no-browser"], stdout=subprocess.PIPE, **place)
        watchdog = threading.Timer(180, server.kill)
        watchdog.start()
        try:
            link = next(line.strip() for line in server.stdout if "/login/" in line)
            try_pages(opener, link)
            sentence = try_turn(opener, link, token)
        finally:
            server.terminate()
            status = server.wait()
            watchdog.cancel()
        assert status == 0, f"serve ended with status {status}"
    print(f"Signed in, loaded the page's files and ran a turn: {sentence}")


if __name__ == "__main__":
    main(sys.argv[1:])
