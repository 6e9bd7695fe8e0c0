"""Settings, all from the environment."""

import os

from platformdirs import user_data_path


def database_url() -> str:
    if url := os.environ.get("GRADEPATH_DATABASE_URL"):
        return url
    return f"sqlite:///{user_data_path('gradepath', appauthor=False, ensure_exists=True) / 'gradepath.db'}"
