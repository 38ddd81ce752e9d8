"""Arguments reach the host as the text of a run file, so that it alone says what they mean."""

import json
import numbers
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from . import _core
from ._errors import ARGUMENTS, InputError
from ._inputs import HeldFile


def _string(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:  # a path that is not UTF-8, which run files spell so
        text = "".join(chr(byte if byte < 0x80 else 0xEF00 + byte) for byte in os.fsencode(text))
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _value(value: Any, held_in: Path) -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    match value:
        case str():
            return _string(value)
        case bool():
            return str(value).lower()
        case numbers.Integral():
            return str(value) if abs(int(value)) < 2**63 else f'"{value}"'
        case numbers.Real():
            return repr(float(value))
        case HeldFile():
            return _string(str(value.path_in(held_in)))
        case os.PathLike():
            return _string(str(Path(value).expanduser().absolute()))
        case Mapping():
            return "{" + ", ".join(_assignments(value, held_in)) + "}"
        case Iterable():
            return "[" + ", ".join(_value(item, held_in) for item in value) + "]"
    raise InputError(f"{value!r} is not a number, a truth value, text or a path")


def _assignments(table: Mapping[Any, Any], held_in: Path) -> list[str]:
    return [
        f"{_string(str(key))} = {_value(value, held_in)}"
        for key, value in table.items()
        if value is not None
    ]


def parse_spec(
    document: Mapping[str, Any], folder: Path = Path(), held_in: Path = Path()
) -> _core.Spec:
    """Relative paths start in `folder`. The document's held files have been put into `held_in`."""
    return _core.Spec.parse("\n".join(_assignments(document, held_in)), folder / ARGUMENTS)
