"""Tests of the kernel cache, on a tiny package. Importing it afresh simulates a new run."""

import ast
import importlib
import os
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import numba
import pytest
from llvmlite import binding
from support import ROOT, posix_only

from tripeaks_cli import __version__
from tripeaks_cli.jit import cache as kernel_cache
from tripeaks_cli.jit import compiler, kernel

SOURCES = {
    "__init__": "",
    "constants": "STEP = 1\n",
    "unrelated": "",
    "helpers": """
from tripeaks_cli.jit.kernel import helper
from .constants import (  # (a comment)
    STEP as step,
)
@helper
def bump(x):
    return x + step
""",
    "kernels": """
from tripeaks_cli.jit.kernel import kernel, method
from tiny.helpers import bump
@kernel
def twice(x):
    return 2 * bump(x)
@kernel
def thrice(x):
    return 3 * bump(x)
@method
def worth(owner): ...
@kernel
def ask(owner):
    return worth(owner)
""",
    "owners": """
from typing import NamedTuple
class Coin(NamedTuple):
    value: int
    def worth(self):
        return self.value + 1
""",
}


def forget():
    for name in [name for name in sys.modules if name.partition(".")[0] == "tiny"]:
        del sys.modules[name]
    for remembered in vars(kernel_cache).values():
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
    yield
    forget()


def run(argument=20, name="twice"):
    """Call a kernel as a new run would. Return its result, and "compiled" or "loaded"."""
    forget()
    function = getattr(importlib.import_module("tiny.kernels"), name)
    argument = argument() if callable(argument) else argument
    with mock.patch.object(compiler, "compiled", wraps=compiler.compiled) as compiled:
        return function(argument), "compiled" if compiled.called else "loaded"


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
    assert entries() == [entry] and len(str(entry.relative_to("cache"))) <= 40


def test_the_checksum_covers_the_whole_of_a_large_entry():
    code = kernel_cache.MachineCode("=q", "q", bytes(100_000))
    kernel_cache.save(b"key", code)
    (entry,) = entries()
    sound = entry.read_bytes()
    assert kernel_cache.load(b"key") == code
    for place in (5000, 70_000, len(sound) - 1):
        entry.write_bytes(sound[:place] + b"!" + sound[place + 1 :])
        assert kernel_cache.load(b"key") is None


def test_sound_code_under_another_name_is_not_run():
    def both():
        return [run(19, name) for name in ("twice", "thrice")]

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


def test_a_method_that_is_handed_in_is_part_of_the_key():
    def coin():
        return importlib.import_module("tiny.owners").Coin(20)

    assert [run(coin, "ask"), run(coin, "ask")] == [(21, "compiled"), (21, "loaded")]
    Path("tiny/owners.py").write_text(SOURCES["owners"].replace("+ 1", "- 1"))
    assert run(coin, "ask") == (19, "compiled")


def test_processors_are_kept_apart(monkeypatch):
    run()
    triple, name, features = kernel.processor()
    with monkeypatch.context() as patch:
        patch.setattr(kernel, "processor", lambda: (triple, name, features + ","))
        assert run() == (42, "compiled")
    assert run() == (42, "loaded") and len(entries()) == 2


def test_versions_of_numba_are_kept_apart(monkeypatch):
    assert numba.__version__.encode() in kernel.numba_version_file()
    run()
    monkeypatch.setattr(kernel, "numba_version_file", lambda: b"another")
    assert run() == (42, "compiled")


ADD_VECTORS = """
define <8 x float> @add(<8 x float> %a, <8 x float> %b) {
  %sum = fadd <8 x float> %a, %b
  ret <8 x float> %sum
}
"""


@pytest.mark.skipif("+avx," not in kernel.processor()[2], reason="needs a processor with AVX")
def test_avx_can_be_turned_off(monkeypatch):
    def assembly():
        return kernel.target_machine().emit_assembly(binding.parse_assembly(ADD_VECTORS))

    monkeypatch.setattr(kernel, "processor", kernel.processor.__wrapped__)
    assert "vaddps" in assembly()
    monkeypatch.setenv("NUMBA_ENABLE_AVX", "0")
    assert "addps" in assembly() and "vaddps" not in assembly()


def test_only_long_unused_entries_of_other_releases_are_removed():
    digits, long_ago = "a" * 24, time.time() - 100 * 86_400
    stale = [digits, f"1.9.0-{digits}"]
    kept = [f"{__version__}-{digits}", "notes.txt"]
    folder = Path("cache", "kernels")
    folder.mkdir(parents=True)
    for name in stale + kept:
        (folder / name).touch()
        os.utime(folder / name, (long_ago, long_ago))
    (folder / f"1.8.0-{digits}").touch()
    before = set(entries())
    run()
    assert sorted(path.name for path in before - set(entries())) == sorted(stale)


def test_loading_an_entry_marks_it_as_used():
    run()
    (entry,) = entries()
    os.utime(entry, (0, 0))
    run()
    assert entry.stat().st_mtime > time.time() - 3600


def test_two_first_runs_at_once():
    runs = [start(f"print(twice({argument}))") for argument in (20, 0.25)]
    assert [first.communicate() for first in runs] == [("42\n", ""), ("2.5\n", "")]
    assert [run(20), run(0.25)] == [(42, "loaded"), (2.5, "loaded")]


@posix_only
def test_a_kernel_that_two_processes_need_at_once_is_compiled_once():
    code = "import sys; print(twice(20), 'numba' in sys.modules)"
    runs = [start(code) for _ in range(2)]
    assert sorted(first.communicate()[0] for first in runs) == ["42 False\n", "42 True\n"]


FORK_DURING_A_COMPILE = """
import os, signal, threading, time
from tripeaks_cli.jit import compiler, memory

def slow_compile(*arguments):
    started.set()
    time.sleep(0.5)
    return really_compile(*arguments)

started, really_compile, compiler.compiled = threading.Event(), compiler.compiled, slow_compile
threading.Thread(target=memory.shared, args=("parent", lambda: twice(20))).start()
started.wait()
if os.fork() == 0:
    signal.alarm(60)
    os._exit(int(memory.shared("child", lambda: twice(0.5))))
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""


@posix_only
def test_a_fork_during_a_compile_leaves_the_child_able_to_run():
    assert start(f"exec({FORK_DURING_A_COMPILE!r})").communicate()[0] == "3\n"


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
        assert parsed <= set(kernel_cache._imported_names(source)), file
