"""Borders between parts of the project that the import rules in pyproject.toml cannot draw."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[1]
PUBLIC_STREAMLIT = ("streamlit.components", "streamlit.errors", "streamlit.typing")


def imports_in(package):
    """Each file of the package with each dotted name that it imports."""
    for file in (ROOT / package).rglob("*.py"):
        path = file.relative_to(ROOT).as_posix()
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((path, f"{node.module}.{alias.name}") for alias in node.names)


def test_one_module_alone_imports_streamlits_internals():
    files = {
        path
        for path, name in imports_in("app")
        if name.startswith("streamlit.") and not name.startswith(PUBLIC_STREAMLIT)
    }
    assert files == {"app/streamlit_internals.py"}


def test_tests_and_benchmarks_share_only_the_harness():
    forbidden = {"tests": {"benchmarks"}, "benchmarks": {"tests"}, "harness": {"tests", "benchmarks"}}
    crossings = [
        (path, name)
        for package, others in forbidden.items()
        for path, name in imports_in(package)
        if name.split(".")[0] in others
    ]
    assert crossings == []
