"""A run as one HTML page that needs no other file, to be read, printed or sent on."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader

from core.lab.drawing import class_picture
from core.lab.results import Run
from core.lab.setup import LABELS
from core.trees.drawing import draw_svg

_TEMPLATES = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True)


def report(run: Run, program: str, about: str) -> str:
    drawings = {name: draw_svg(class_picture(tree)) for name, tree in run.trees.items()}
    template = _TEMPLATES.get_template("report.html")
    return template.render(run=run, program=program, about=about, labels=LABELS, drawings=drawings)
