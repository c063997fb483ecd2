"""The product's settings, in a temporary home and with nothing taken from the developer's environment."""

import atexit
import gc
import os
import re
import shutil
import ssl
import sys
import tempfile
from pathlib import Path

FOREIGN = re.compile(
    r"(PLAYGROUND|OPENAI|ANTHROPIC|GOOGLE|GEMINI|OPENROUTER|OLLAMA|AZURE|AWS|CLAUDE|CODEX|OTEL|LOGFIRE)_.*"
    r"|.*_API_KEY|DATABASE_URL|REDIS_URL|(HTTPS?|ALL)_PROXY|PYTHONDONTWRITEBYTECODE|SSL_CERT_FILE",
    re.IGNORECASE,
)
for _name in [name for name in os.environ if FOREIGN.fullmatch(name)]:
    del os.environ[_name]
sys.dont_write_bytecode = False  # The tests start the product many times, and each start would compile it again.
gc.set_threshold(20_000)  # At Python's 700, the collector walks the imported modules and collected tests over and over.
# A folder of certificates is read on demand. A file of them takes 30 ms for each HTTP client, and most tests make one.
os.environ["SSL_CERT_DIR"] = ssl.get_default_verify_paths().openssl_capath
# Before each command the sandbox looks at every program on the PATH, and a home's version managers put hundreds there.
_needed = {Path(found).parent for name in ("git", "node", "npm", "bwrap", "chromium") if (found := shutil.which(name))}
_kept = [entry for entry in map(Path, os.get_exec_path()) if entry in _needed or not entry.is_relative_to(Path.home())]
os.environ["PATH"] = os.pathsep.join(map(str, [Path(sys.executable).parent, *_kept]))

os.environ["PLAYGROUND_HOME"] = tempfile.mkdtemp(prefix="playground-test-")
atexit.register(shutil.rmtree, os.environ["PLAYGROUND_HOME"], ignore_errors=True)
if "TEST_DATABASE_URL" in os.environ:
    os.environ["DATABASE_URL"] = os.environ["TEST_DATABASE_URL"]
    os.environ["REDIS_URL"] = os.environ.get("TEST_REDIS_URL", "")
    os.environ["PLAYGROUND_WORKER_TIMEOUT"] = "300"  # It also limits how long a test's transaction may sit idle.

from playground.settings import *  # noqa: E402, F403
from playground.settings import DATABASE_URL, DATABASES, PLAYGROUND_HOME, PLAYGROUND_HOSTS, STORAGES  # noqa: E402

if not DATABASE_URL:
    # A file, because a database in memory can't be shared by a live server's threads.
    DATABASES["default"]["TEST"] = {"NAME": str(PLAYGROUND_HOME / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"

PLAYGROUND_HOSTS.append("testserver")
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
STORAGES["staticfiles"] = {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"}
SERVESTATIC_USE_FINDERS = True
SERVESTATIC_MAX_AGE = 3600
