"""A digest of all the source that can end up in a module's kernels.

numba builds helpers and constants from other files into a kernel, and never notices them change.
"""

import hashlib
import re
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

# A pattern, as parsing every file would slow each start. A match too many does no harm.
_IMPORT = re.compile(
    r"^[ \t]*(?:from +([\w.]+) +)?import +(\([^)]*\)|(?:\\\n|.)*)", re.MULTILINE | re.ASCII
)
_COMMENT = re.compile("#.*")
_NAME = re.compile(r"(?:^|,)[\s(\\]*([\w.*]+)")


@cache
def source_digest(module: str, file: Path) -> str:
    """Covers `file`, and the modules of its package that it imports, however indirectly."""
    root = file.parents[module.count(".") + (file.name == "__init__.py")]
    files, waiting = {module: file}, [module]
    while waiting:
        importer = waiting.pop()
        for name, path in _imports(root, importer, files[importer]).items():
            if name not in files:
                files[name] = path
                waiting.append(name)
    sources = [(name, _source(path)) for name, path in sorted(files.items())]
    return hashlib.sha256("\0".join(map("\0".join, sources)).encode()).hexdigest()


@cache
def _source(file: Path) -> str:
    return file.read_text("utf-8")


@cache
def _imports(root: Path, module: str, file: Path) -> dict[str, Path]:
    """The modules of its own package that `module` names, with their files."""
    package = module if file.name == "__init__.py" else module.rpartition(".")[0]
    found = {}
    for parent, name in _imported_names(_source(file)):
        if parent.startswith("."):
            parent = resolve_name(parent, package)
        if (parent or name).partition(".")[0] != module.partition(".")[0]:
            continue
        # In `from a import b`, b is either a module or something that a defines.
        for candidate in (f"{parent}.{name}", parent) if parent else (name,):
            if path := _file_of(root, candidate):
                found[candidate] = path
                break
    return found


def _imported_names(source: str) -> Iterator[tuple[str, str]]:
    for parent, names in _IMPORT.findall(_COMMENT.sub("", source)):
        for name in _NAME.findall(names):
            yield parent, name


@cache
def _file_of(root: Path, module: str) -> Path | None:
    stem = root.joinpath(*module.split("."))
    return next((p for p in (stem / "__init__.py", stem.with_suffix(".py")) if p.is_file()), None)
