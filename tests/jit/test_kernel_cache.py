"""The kernel cache, on a tiny package of its own. Importing it afresh stands for a new run."""

import ast
import importlib
import os
import subprocess
import sys
from pathlib import Path

import numba
import pytest
from support import ROOT, posix_only

from tripeaks_cli.jit import cache as kernel_cache
from tripeaks_cli.jit import cache as source_digest

SOURCES = {
    "__init__": "",
    "constants": "STEP = 1\n",
    "unrelated": "",
    "helpers": """
from tripeaks_cli.solver.compiling import helper
from .constants import (  # (a comment)
    STEP as step,
)
@helper
def bump(x):
    return x + step
""",
    "kernels": """
from tripeaks_cli.solver.compiling import kernel
from tiny import helpers
@kernel
def twice(x):
    return 2 * helpers.bump(x)
def times(factor):
    @kernel
    def scaled(x):
        return factor * x
    return scaled
def calling(function):
    @kernel
    def call(x):
        return function(x)
    return call
""",
}


def forget():
    for name in [name for name in sys.modules if name.partition(".")[0] == "tiny"]:
        del sys.modules[name]
    for remembered in vars(source_digest).values():
        getattr(remembered, "cache_clear", lambda: None)()
    importlib.invalidate_caches()


@pytest.fixture(autouse=True)
def tiny(monkeypatch):
    Path("tiny").mkdir()
    for name, source in SOURCES.items():
        Path("tiny", f"{name}.py").write_text(source)
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("NUMBA_CACHE_DIR", "cache")
    monkeypatch.setattr(kernel_cache.KernelCache, "_failure_reported", False)
    yield
    forget()


def run(argument=20, pick=lambda module: module.twice):
    """The kernel's answer, and whether it had to be compiled."""
    forget()
    kernel = pick(importlib.import_module("tiny.kernels"))
    return kernel(argument), "compiled" if kernel.stats.cache_misses else "loaded"


def entries():
    return sorted(Path("cache", "kernels").iterdir())


def start(code):
    script = f"from tiny.kernels import twice; {code}"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-B", "-c", script], **pipes)


def zero_a_block(data):
    return data[:400] + bytes(512) + data[912:]


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[: len(data) // 2], zero_a_block]
)
def test_damage_is_a_miss_and_is_mended(damage):
    assert run() == (42, "compiled")
    (entry,) = entries()
    entry.write_bytes(damage(entry.read_bytes()))
    assert [run(), run()] == [(42, "compiled"), (42, "loaded")]
    assert entries() == [entry] and len(str(entry.relative_to("cache"))) <= 32


def test_sound_code_under_another_name_is_not_run():
    def both():
        return [run(20, lambda module, n=n: module.times(n)) for n in (2, 3)]

    assert both() == [(40, "compiled"), (60, "compiled")]
    assert both() == [(40, "loaded"), (60, "loaded")]
    one, other = entries()
    swapped = other.read_bytes(), one.read_bytes()
    one.write_bytes(swapped[0])
    other.write_bytes(swapped[1])
    assert both() == [(40, "compiled"), (60, "compiled")]


def test_only_edits_that_a_kernel_can_see_recompile_it():
    run()
    Path("tiny/unrelated.py").write_text("STEP = 5\n")
    assert run() == (42, "loaded")
    Path("tiny/constants.py").write_text("STEP = 2\n")
    assert run() == (44, "compiled")


def test_a_helper_that_is_handed_in_is_part_of_the_key():
    def pick(module):
        return module.calling(importlib.import_module("tiny.unrelated").bump)

    Path("tiny/unrelated.py").write_text(SOURCES["helpers"])
    assert [run(20, pick), run(20, pick)] == [(21, "compiled"), (21, "loaded")]
    Path("tiny/unrelated.py").write_text(SOURCES["helpers"].replace("x + step", "x - step"))
    assert run(20, pick) == (19, "compiled")


def test_what_a_factory_makes_has_symbols_of_its_own():
    def symbol(factor):
        forget()
        kernel = importlib.import_module("tiny.kernels").times(factor)
        return kernel.py_func.__qualname__

    assert symbol(2) == symbol(2) != symbol(3)


def test_processors_are_kept_apart(monkeypatch):
    run()
    with monkeypatch.context() as patch:
        patch.setattr(numba.core.codegen.CPUCodegen, "magic_tuple", lambda self: ("another",))
        assert run() == (42, "compiled")
    assert run() == (42, "loaded") and len(entries()) == 2


def test_two_first_runs_at_once():
    runs = [start(f"print(twice({argument}))") for argument in (20, 0.25)]
    assert [first.communicate() for first in runs] == [("42\n", ""), ("2.5\n", "")]
    assert [run(20), run(0.25)] == [(42, "loaded"), (2.5, "loaded")]


@posix_only
def test_a_failure_to_save_is_only_a_note():
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (512, 512))"
    out, err = start(f"{limit}; print(twice(20), twice(0.25))").communicate()
    assert (out, err.count("compile again"), entries()) == ("42 2.5\n", 1, [])


def test_folders_that_cannot_be_written(monkeypatch):
    Path("file").touch()
    monkeypatch.setattr(kernel_cache, "_folders", lambda: [Path("file/kernels")])
    assert [run(), run()] == [(42, "compiled")] * 2
    monkeypatch.setattr(kernel_cache, "_folders", lambda: [Path("file/kernels"), Path("spare")])
    assert [run(), run()] == [(42, "compiled"), (42, "loaded")]
    monkeypatch.setattr(kernel_cache, "_is_writable", lambda folder: False)
    assert run() == (42, "loaded") and len(os.listdir("spare")) == 1


def test_the_scan_finds_every_import_that_python_does():
    for file in (ROOT / "tripeaks_cli").rglob("*.py"):
        source = file.read_text("utf-8")
        parsed = {
            ("." * getattr(node, "level", 0) + (getattr(node, "module", "") or ""), alias.name)
            for node in ast.walk(ast.parse(source))
            if isinstance(node, ast.Import | ast.ImportFrom)
            for alias in node.names
        }
        assert parsed <= set(source_digest._imported_names(source)), file
