"""Static files: hashed, compressed, and collected into the home when the server starts."""

import hashlib
import shutil
from pathlib import Path

from django.conf import settings
from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import staticfiles_storage
from django.core.management import call_command
from servestatic.storage import CompressedManifestStaticFilesStorage

# The pages are in English.
UNUSED = ["admin/js/vendor/select2/i18n/[!e]*"]


class AssetStorage(CompressedManifestStaticFilesStorage):  # type: ignore[misc]
    support_js_module_import_aggregation = True


def collect_assets() -> None:
    """Collect the static files, unless the last collection was made from the same ones."""
    if not isinstance(staticfiles_storage, AssetStorage):
        return
    root = Path(settings.STATIC_ROOT)
    stamp, fingerprint = root / "fingerprint", _fingerprint()
    if stamp.is_file() and stamp.read_text() == fingerprint:
        return
    shutil.rmtree(root, ignore_errors=True)
    call_command("collectstatic", interactive=False, verbosity=0, ignore_patterns=UNUSED)
    stamp.write_text(fingerprint)


def _fingerprint() -> str:
    facts = [str(settings.STATIC_URL)]
    for finder in finders.get_finders():
        for name, storage in finder.list([]):
            found = Path(storage.path(name)).stat()
            facts.append(f"{storage.path(name)} {found.st_size} {found.st_mtime_ns}")
    return hashlib.sha256("\n".join(sorted(facts)).encode(errors="replace")).hexdigest()
