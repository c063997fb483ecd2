"""Skills as they are uploaded and downloaded: zips, and folders sent as one file."""

import io
import json
import stat
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from playground.domain.errors import Invalid, TooLarge
from playground.features.skills.engine.bundles import SKILL_FILE, Entry, entry_of

MOST_ENTRIES = 20_000
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, OverflowError, NotImplementedError)


def unzipped(data: bytes) -> list[Entry]:
    # Counted before the directory is parsed, which takes seconds for a million entries.
    if data.count(b"PK\x01\x02") > MOST_ENTRIES:
        raise TooLarge(f"The zip has more than {MOST_ENTRIES:,} entries. Zip only the skill's own folder.")
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except _DAMAGE:
        raise Invalid("The zip is damaged or cut short. Make it again.") from None
    members = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
    return [Entry(_name(member), member.file_size, partial(_read, archive, member)) for member in members]


def zipped(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, data in files.items():
            archive.writestr(path, data)
    return buffer.getvalue()


def _name(member: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so."""
    if not member.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):
            return member.orig_filename.encode("cp437").decode()
    return member.orig_filename


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    name = _name(member)
    if stat.S_ISLNK(member.external_attr >> 16):
        raise Invalid(f"{name} is a symbolic link. Put the file itself in the zip.")
    if member.flag_bits & _ENCRYPTED:
        raise Invalid("The zip has a password. Make it again without one.")
    # Only for these can zipfile bound how much it unpacks, whatever size the entry claims.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Invalid(f"{name} is compressed in an unusual way. Make the zip again with the default, Deflate.")
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)
    except _DAMAGE:
        raise Invalid(f"{name} is damaged in the zip. Make it again.") from None


def _folder(data: bytes, listing: str) -> list[Entry]:
    """Django drops an upload's path, so the page sends a folder's files end to end, with their paths and sizes."""
    entries, start = [], 0
    try:
        for name, size in json.loads(listing):
            if not isinstance(name, str) or size < 0:
                raise ValueError(name)
            entries.append(entry_of(name, data[start : start + size]))
            start += size
    except (ValueError, TypeError, RecursionError):
        start = -1
    if start != len(data):
        raise Invalid("The folder did not arrive whole. Choose it again.")
    return entries


def entries_in(name: str, data: bytes, listing: str) -> list[Entry]:
    """The files of an upload, which is a folder with its listing, a zip, or a SKILL.md alone."""
    if listing:
        return _folder(data, listing)
    if data.startswith(b"PK") or name.lower().endswith((".zip", ".skill")):
        return unzipped(data)
    if name.lower().endswith((".gz", ".tgz", ".tar", ".7z", ".rar")):
        raise Invalid("Of archives, only a zip can be read. Unpack it and upload the folder.")
    return [entry_of(SKILL_FILE, data)]
