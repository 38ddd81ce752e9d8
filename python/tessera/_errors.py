"""The host's errors, warnings and notes, as Python's."""

import logging
import operator
import os
import re
import sys
import warnings
from typing import Any

from . import _core

# The name of the run file that a call's arguments make. Its line numbers would help nobody.
ARGUMENTS = "(arguments)"
TEMPORARY_PREFIX = "tessera-python-"
MOST_STEPS = 2**62  # stands for a run without an end

logger = logging.getLogger("tessera")


class InputError(ValueError):
    """A value, a name or a file is wrong. The message is that of the command line."""


class RunError(RuntimeError):
    """A run has failed, as when it diverges."""


class TesseraWarning(UserWarning):
    """What the command line prints as a warning."""


def _for_python(message: bytes) -> str:
    text = message.decode(errors="replace")
    text = re.sub(rf"(^|(?<=: ))[^:]*{re.escape(ARGUMENTS)}(, line \d+)?: ", "", text)
    text = re.sub(rf"/\S*{TEMPORARY_PREFIX}\w+/inputs/", "", text)
    text = text.replace("--allow-changed-plugin", "allow_changed_plugin=True")
    text = text.replace("--steps until-finished", 'steps="until-finished"')
    flag = rf"--({'|'.join(_core.input_options())}) ([\w-]+)=(\S*\w)"
    text = re.sub(flag, r'inputs={"\2": {"\1": "\3"}}', text)
    return text.replace("--force", "overwrite=True")


def error_of(is_bad_input: bool, message: bytes) -> Exception:
    """For the binding."""
    return (InputError if is_bad_input else RunError)(_for_python(message))


def warn(message: str) -> None:
    """Blames the nearest caller outside the package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith(os.path.dirname(__file__) + os.sep):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, TesseraWarning, stacklevel=level)


def tell(messages: list[tuple[bool, bytes]]) -> None:
    """Passes on what the host has said, each sentence once."""
    for is_warning, message in dict.fromkeys(messages):
        (warn if is_warning else logger.info)(_for_python(message))


def whole_number(value: Any, name: str, least: int = 0, most: int = MOST_STEPS) -> int:
    """Takes 1e6 too, as the command line does."""
    try:
        whole = isinstance(value, float) and value.is_integer()
        number = int(value) if whole else operator.index(value)
    except TypeError:
        raise InputError(f"{name} must be a whole number, not {value!r}") from None
    if not least <= number <= most:
        bound = f"at least {least}" if number < least else f"at most {most}"
        raise InputError(f"{name} must be {bound}, not {number}")
    return number
