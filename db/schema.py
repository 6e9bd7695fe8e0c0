"""The metadata that every table joins. Each table is declared beside its queries."""

import pkgutil
from importlib import import_module
from pathlib import Path

from sqlalchemy import MetaData

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_N_name)s",
    }
)


def all_tables() -> MetaData:
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        import_module(f"db.{module.name}")
    return metadata
