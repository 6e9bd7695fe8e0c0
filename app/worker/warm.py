"""Imported once by the process that jobs are forked from."""

import gc
from importlib import import_module

from app.services.access import register_all

register_all()
for name in ("app.worker.dispatcher", "core.roadmap.training", "core.forecast.training", "sklearn.ensemble"):
    import_module(name)
gc.freeze()
