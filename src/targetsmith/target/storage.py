"""The model as bytes. Reading them back can make plain data and our named tuples, nothing else."""

import sys
from _pickle import Unpickler, UnpicklingError, dumps
from io import BytesIO
from typing import Final

_MODULES: Final = ("targetsmith.target.", "targetsmith.support.errors")


def _find_class(module: str, name: str) -> object:
    if module.startswith(_MODULES):
        __import__(module)
        found = getattr(sys.modules[module], name, None)
        if isinstance(found, type) and issubclass(found, tuple):
            return found
    raise UnpicklingError(f"{module}.{name} is no part of a model")


# A compiled class cannot extend a class that is written in C.
_Restricted: Final = type("_Restricted", (Unpickler,), {"find_class": staticmethod(_find_class)})


def pickle(value: object) -> bytes:
    return dumps(value, 5)


def unpickle(data: bytes) -> object:
    return _Restricted(BytesIO(data)).load()
