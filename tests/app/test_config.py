import re
from pathlib import Path

from app import config


def test_the_manual_describes_exactly_the_settings_that_exist():
    manual = Path(__file__).parents[2] / "docs" / "deployment.md"
    read, described = (
        set(re.findall(r"GRADEPATH_\w+", file.read_text())) for file in (Path(config.__file__), manual)
    )
    assert described == read


def test_compose_passes_on_every_setting():
    compose = Path(__file__).parents[2] / "compose.yaml"
    read = set(re.findall(r"GRADEPATH_\w+", Path(config.__file__).read_text()))
    assert set(re.findall(r"^ +(GRADEPATH_\w+):", compose.read_text(), re.MULTILINE)) == read
