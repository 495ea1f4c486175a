"""Prints the versions of this Python, its NumPy and its PyTorch. One that it lacks is empty."""

import importlib.metadata
import importlib.util
import json
import platform


def version_of(name: str) -> str:
    # Importing PyTorch would take seconds.
    if importlib.util.find_spec(name) is None:
        return ""
    try:
        return importlib.metadata.version(name)
    except importlib.metadata.PackageNotFoundError:
        return "of an unknown version"


print(json.dumps([platform.python_version(), version_of("numpy"), version_of("torch")]))
