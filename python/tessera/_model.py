"""Models, and what they say about themselves."""

from __future__ import annotations

import dataclasses
import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from . import _core
from ._errors import InputError, tell
from ._toml import parse_spec

PathLike = str | os.PathLike[str]
Described = TypeVar("Described", "Parameter", "Field", "Observable")

_PACKAGE = Path(_core.__file__).parent
# In a build tree the package is build/python/tessera.
BIN = _PACKAGE / "bin" if (_PACKAGE / "bin").is_dir() else _PACKAGE.parents[1] / "bin"


@dataclass(frozen=True)
class Parameter:
    """A model's parameter. A `live` one can change while it runs. None is no default, or no end."""

    name: str
    type: str
    default: bool | int | float | str | None
    help: str
    unit: str
    live: bool
    minimum: float | None = None
    maximum: float | None = None
    choices: list[str] | None = None


@dataclass(frozen=True)
class Field:
    """A value for each cell or node. `type` is NumPy's name, and value i is `categories[i]`."""

    name: str
    type: str
    help: str
    unit: str
    input: bool
    writable: bool
    categories: list[str]
    missing: float | None = None


@dataclass(frozen=True)
class Observable:
    """A number about the whole state, or an array of `length` numbers."""

    name: str
    help: str
    unit: str
    length: int
    integer: bool
    bin_edges: list[float]


def described(kind: type[Described], items: list[dict[str, Any]]) -> dict[str, Described]:
    """From the host's JSON, by name."""
    keys = [member.name for member in dataclasses.fields(kind)]
    by_name = {}
    for item in items:
        members = {key: item[key] for key in keys if key in item}
        if "categories" in members:
            members["categories"] = [category["name"] for category in item["categories"]]
        by_name[item["name"]] = kind(**members)
    return by_name


def plugin_folders(plugins: PathLike | Iterable[PathLike]) -> tuple[Path, ...]:
    folders = [plugins] if isinstance(plugins, str | os.PathLike) else plugins
    return tuple(Path(folder).expanduser().absolute() for folder in folders)


def path_of(model: PathLike) -> Path | None:
    """The model file or run file that it names, if it is no model's name."""
    if not isinstance(model, str | os.PathLike):
        raise InputError(f"a model is a name, a path or a tessera.Model, not {model!r}")
    if isinstance(model, str) and not _core.names_a_file(model):
        return None
    path = Path(model).expanduser().absolute()
    return path / "run.toml" if path.is_dir() else path


class Model:
    """A model, by its name or the path of its model file.

    `plugins` are further folders in which to look for it. `fields` and `observables` are those
    under the default parameters; a `Simulation` has the last word.
    """

    name: str
    summary: str
    about: str
    default_steps: int
    parameters: dict[str, Parameter]
    presets: dict[str, str]
    fields: dict[str, Field]
    observables: dict[str, Observable]
    text: str | None  #: of its model file

    def __init__(self, model: PathLike, *, plugins: PathLike | Iterable[PathLike] = ()) -> None:
        path = path_of(model)
        spec = _core.Spec.read(path) if path else parse_spec({"model": model})
        self._load(spec, plugin_folders(plugins))

    @classmethod
    def from_text(cls, text: str, name: str = "model") -> Model:
        """From the text of a model file, as if that were `name`.toml."""
        if not text.strip():
            raise InputError("the model's text is empty")
        file = f"{name}.toml"
        return cls._of(parse_spec({"model": file, "model_file": file, "model_text": text}), ())

    @classmethod
    def _of(cls, spec: _core.Spec, plugins: tuple[Path, ...]) -> Model:
        model = cls.__new__(cls)
        model._load(spec, plugins)
        return model

    def _load(self, spec: _core.Spec, plugins: tuple[Path, ...]) -> None:
        try:
            self._loaded = _core.Model.load(spec, BIN, plugins)
        finally:
            tell(_core.take_messages())
        self._plugins = plugins
        facts = json.loads(self._loaded.describe())
        self.name, self.summary, self.about = facts["name"], facts["summary"], facts["about"]
        self.default_steps = facts["default_steps"]
        self.parameters = described(Parameter, facts["parameters"])
        self.presets = {preset["name"]: preset["help"] for preset in facts["presets"]}
        self.fields = described(Field, facts["fields"])
        self.observables = described(Observable, facts["observables"])
        self.text, self._file = facts.get("text"), facts.get("file")
        self._origins = [self._loaded.plugin(), *filter(None, [self._file])]

    def __getstate__(self) -> tuple[dict[str, Any], tuple[Path, ...]]:
        text = {"model_file": self._file, "model_text": self.text} if self.text else {}
        return {"model": self.name, **text}, self._plugins

    def __setstate__(self, state: tuple[dict[str, Any], tuple[Path, ...]]) -> None:
        self._load(parse_spec(state[0]), state[1])

    def __repr__(self) -> str:
        return f"<tessera.Model {self.name}: {self.summary}>"


_known: dict[tuple[str, tuple[str | None, ...]], tuple[Model, list[tuple[int, int]]]] = {}
_of_parent: list[object] = []


def _stamps(model: Model) -> list[tuple[int, int]]:
    found = [os.stat(file) for file in model._origins if os.path.exists(file)]
    return [(file.st_ino, file.st_ctime_ns) for file in found]


def named_model(name: str) -> Model:
    """Searching takes longer than making a small run, so a model is kept until its file changes."""
    key = name, tuple(map(os.environ.get, ["TESSERA_PLUGIN_PATH", "XDG_DATA_HOME"]))
    model, stamps = _known.get(key, (None, None))
    if model is None or stamps != _stamps(model):
        model = Model(name)
        _known[key] = model, _stamps(model)
    return model


def _forget_models() -> None:
    # The threads that compile their kernels have stayed behind, so they can be neither used at
    # full speed nor destroyed.
    _of_parent.extend(_known.values())
    _known.clear()


os.register_at_fork(after_in_child=_forget_models)


def models(*, plugins: PathLike | Iterable[PathLike] = ()) -> dict[str, str]:
    """The name and the summary of each model, as `tessera list` prints them."""
    found = dict(_core.list_models(BIN, plugin_folders(plugins)))
    tell(_core.take_messages())
    return found
