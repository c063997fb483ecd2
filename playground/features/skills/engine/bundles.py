"""Finds the skills among a set of files. Nothing here touches the disk."""

import hashlib
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from playground.domain.errors import Invalid, Refusal, TooLarge
from playground.engine.files.text import text_of
from playground.features.skills.engine.manifests import Manifest, read_manifest

SKILL_FILE = "SKILL.md"
MOST_FILES = 1000
MOST_MB = 30
MOST_SKILLS = 50
PATH_CHARS = 400
_LITTER = re.compile(r"(^|/)(__MACOSX|\.git|__pycache__|node_modules|\.DS_Store|Thumbs\.db|desktop\.ini|\._[^/]*)(/|$)")
_SECRETS = re.compile(r"(^|/)\.env(\.(?!example$|sample$|template$)[^/]+)?$")


@dataclass(frozen=True)
class Entry:
    """A file of an upload. It is read only if it belongs to a skill, and once the sizes are known to fit."""

    path: str
    size: int
    read: Callable[[], bytes]


@dataclass(frozen=True)
class Bundle:
    manifest: Manifest
    text: str
    """The whole SKILL.md."""
    files: Mapping[str, bytes]
    """The other files."""
    warnings: tuple[str, ...] = ()

    @cached_property
    def digest(self) -> str:
        files = (part for path in sorted(self.files) for part in (path.encode(), self.files[path]))
        parts = [self.text.encode(), *files]
        return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()


def entry_of(path: str, data: bytes) -> Entry:
    return Entry(path, len(data), lambda: data)


def checked_path(path: str) -> str:
    """The path with forward slashes. One that could leave the skill's folder wherever it is unpacked is refused."""
    parts = [part for part in unicodedata.normalize("NFC", path).replace("\\", "/").split("/") if part != "."]
    if not parts or "" in parts or ".." in parts or re.match(r"[A-Za-z]:", parts[0]):
        raise Invalid(f"The path {path[:100]!r} does not name a file inside the skill's folder.")
    if any(unicodedata.category(char) in ("Cc", "Cf", "Cs", "Zl", "Zp") for char in path):
        raise Invalid(f"The path {path[:100]!r} holds a control character.")
    if len(path) > PATH_CHARS:
        raise Invalid(f"The path {path[:100]!r}… is longer than {PATH_CHARS} characters.")
    return "/".join(parts)


def bundles_in(entries: Iterable[Entry]) -> list[Bundle]:
    """Each outermost folder with a SKILL.md is one skill, so a whole repository of them can be brought at once."""
    found = _by_path(entry for entry in entries if not _LITTER.search(entry.path.replace("\\", "/")))
    heads = {path[: -len(SKILL_FILE)]: path for path in found if _is_manifest(path.rpartition("/")[2])}
    if not heads:
        raise Invalid("There is no SKILL.md in it. A skill is a folder with a file of that name.")
    roots: list[str] = []
    for folder in sorted(heads):  # Those inside a folder follow it.
        roots += [] if roots and folder.startswith(roots[-1]) else [folder]
    if len(roots) > MOST_SKILLS:
        raise TooLarge(f"That is more than {MOST_SKILLS} skills. Bring fewer at a time.")
    _check_size([entry.size for path, entry in found.items() if path.startswith(tuple(roots))])
    bundles = [_bundle_at(root, heads[root], found) for root in roots]
    names = [bundle.manifest.name for bundle in bundles]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise Invalid(f"Two of these skills are called {twice}. Rename one, or bring them one at a time.")
    return bundles


def bundle_of(text: str, files: Mapping[str, bytes], folder: str = "") -> Bundle:
    _check_size([len(text), *map(len, files.values())])
    kept = {path: entry.read() for path, entry in _by_path(entry_of(*file) for file in files.items()).items()}
    if any(map(_is_manifest, kept)):
        raise Invalid("A skill has only one SKILL.md.")
    manifest = read_manifest(text, folder)
    secret = [path for path in kept if _SECRETS.search(path)]
    warnings = (*manifest.warnings, *(f"{path} was left out, as such a file holds secrets." for path in secret))
    return Bundle(manifest, text, {path: data for path, data in kept.items() if path not in secret}, warnings)


def _bundle_at(root: str, head: str, found: dict[str, Entry]) -> Bundle:
    try:
        text = text_of(found[head].read())
        if text is None:
            raise Invalid("SKILL.md is not a text file. Save it as plain text, in UTF-8.")
        files = {
            path[len(root) :]: entry.read() for path, entry in found.items() if path.startswith(root) and path != head
        }
        return bundle_of(text, files, folder=root.rstrip("/").rpartition("/")[2])
    except Refusal as refusal:
        raise type(refusal)(f"In {root.rstrip('/')}: {refusal}" if root else str(refusal)) from None


def _is_manifest(name: str) -> bool:
    return name.isascii() and name.lower() == SKILL_FILE.lower()


def _by_path(entries: Iterable[Entry]) -> dict[str, Entry]:
    found: dict[str, Entry] = {}
    for entry in entries:
        if found.setdefault(path := checked_path(entry.path), entry) is not entry:
            raise Invalid(f"There are two files called {path}.")
    return found


def _check_size(sizes: list[int]) -> None:
    if len(sizes) > MOST_FILES:
        raise TooLarge(f"That is {len(sizes):,} files, and the most is {MOST_FILES:,}.")
    if sum(sizes) > MOST_MB << 20:
        raise TooLarge(f"Unpacked, that is {-(-sum(sizes) >> 20):,} MB, and the most is {MOST_MB} MB.")
