"""A package's face: the names that its `__init__.py` offers to other packages."""

import ast
import sys
from importlib import import_module
from pathlib import Path
from typing import Any


def offer_lazily(package: str) -> None:
    """Make the names that a package imports under `if TYPE_CHECKING` load on first use, which keeps start-up short."""
    face = sys.modules[package]
    blocks = [node for node in ast.parse(Path(str(face.__file__)).read_bytes()).body if isinstance(node, ast.If)]
    imports = [node for block in blocks for node in block.body if isinstance(node, ast.ImportFrom)]
    homes = {alias.name: str(node.module) for node in imports for alias in node.names}

    def load(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"{package} does not offer {name}")
        return getattr(import_module(homes[name]), name)

    vars(face).update(__all__=sorted(homes), __getattr__=load)
