"""Files that are at the top of a checkout, and inside the package once it is installed from a wheel."""

from pathlib import Path


def get_resource_directory() -> Path:
    """Return the directory that contains `label_config/`, `pyproject.toml` and `uv.lock`."""
    package_directory = Path(__file__).parent
    return package_directory if (package_directory / "uv.lock").is_file() else package_directory.parents[1]
