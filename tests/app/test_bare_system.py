"""A minimal Linux has the C and C++ runtimes and what Python itself needs. A wheel must bring all else."""

import subprocess
import sys
from pathlib import Path

import pytest

RUNTIMES = {"libc", "libdl", "libgcc_s", "libm", "libpthread", "libresolv", "librt", "libstdc++", "libutil"}
LIST_LIBRARIES = """
import bz2, ctypes, decimal, hashlib, lzma, pyexpat, sqlite3, ssl, uuid, zlib
import importlib, pathlib, pkgutil

def loaded():
    files = {line.split()[-1] for line in open("/proc/self/maps")}
    return {pathlib.Path(file).name for file in files if "/lib" in file and "-packages/" not in file}

of_python = loaded()
import core, psycopg, typst, app.web.server
app.web.server.register_all()
for module in pkgutil.walk_packages(core.__path__, "core."):
    importlib.import_module(module.name)
core.trees.layout.run_graphviz("digraph { a -> b }", "plain")
print(*(name.partition(".so")[0] for name in loaded() - of_python if name.startswith("lib")))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads Linux's list of a process's libraries")
def test_no_dependency_needs_a_library_that_a_minimal_linux_lacks():
    checkout = Path(__file__).parents[2]
    run = subprocess.run([sys.executable, "-c", LIST_LIBRARIES], cwd=checkout, text=True, capture_output=True)
    assert (run.returncode, run.stderr) == (0, "")
    assert set(run.stdout.split()) <= RUNTIMES
