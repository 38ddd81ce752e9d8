"""A call's arguments, as the keys of a run file."""

from __future__ import annotations

import os
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import _core, _inputs
from ._errors import InputError, warn
from ._inputs import HeldFile, is_a
from ._model import Model, PathLike, named_model, path_of
from ._toml import parse_spec

Table = dict[str, Any]

_FILE_MAKERS = {
    "graph": _inputs.graph_file,
    "image": _inputs.image_file,
    "table": _inputs.table_file,
}


def _mapping(value: Any, name: str) -> Mapping[str, Any]:
    if isinstance(value, Mapping):
        return value
    raise InputError(f"{name} must be a dict, not {type(value).__name__}")


def _is_list(value: object) -> bool:
    is_single = isinstance(value, str | Mapping) or getattr(value, "ndim", 1) == 0
    return isinstance(value, Iterable) and not is_single


def _listed(items: Iterable[Any]) -> str:
    """[1, 2] as "1,2", and [(1, 2), (3, 4)] as "1,2;3,4"."""
    items = list(items)
    if items and all(map(_is_list, items)):
        return ";".join(map(_listed, items))
    words = map(str, items)
    return ",".join(f'"{word}"' if set(word) & set(",; ") else word for word in words)


def _file(name: str, value: Any, kind: str) -> Path | HeldFile:
    if isinstance(value, str | os.PathLike):
        return Path(value).expanduser().absolute()
    return _FILE_MAKERS.get(kind, _inputs.raster_file)(name, value)


def _setting(model: Model, name: str, value: Any) -> Any:
    kind = model.parameters[name].type if name in model.parameters else None
    if value is None or (isinstance(value, str) and not value):
        return ""
    if kind in _FILE_MAKERS:
        return _file(name, value, kind)
    if kind != "text" or not _is_list(value):
        return value
    if not (text := _listed(value)):
        raise InputError(f"the list for {name} is empty; None leaves it unset")
    return text


def settings(model: Model, values: Any, name: str = "parameters") -> Table:
    return {key: _setting(model, key, value) for key, value in _mapping(values, name).items()}


def _is_options(value: object) -> bool:
    """For a file that a parameter, a run file or a scenario names."""
    return isinstance(value, Mapping) and bool(value) and set(value) <= set(_core.input_options())


def _field_inputs(inputs: Any) -> Table:
    def converted(field: str, value: Any) -> Any:
        if isinstance(value, Mapping) and "file" in value:
            return {**value, "file": _file(field, value["file"], "raster")}
        return dict(value) if _is_options(value) else _file(field, value, "raster")

    return {field: converted(field, value) for field, value in _mapping(inputs, "inputs").items()}


def _change(model: Model, given: Any) -> Table:
    change = dict(_mapping(given, "a change"))
    if "set" in change:
        change["set"] = settings(model, change["set"], "set")
    if "table" in change:
        change["table"] = _file("changes", change["table"], "table")
    return change


def _axis(model: Model, name: str, values: Any) -> Any:
    """Text is a range, as after --vary."""
    if isinstance(values, str):
        return values
    if not _is_list(values) or is_a(values, "networkx", "Graph"):
        raise InputError(f"vary takes a list of values for {name}, or text such as '0:1:11'")
    return [_setting(model, name, value) for value in values]


def _scenario(model: Model, row: Any) -> Table:
    """From the columns of a scenario table, where an empty cell changes nothing."""
    if {"set", "inputs"} & _mapping(row, "a scenario").keys():  # as a run file has it
        values = settings(model, row.get("set", {}), "set")
        return {**row, "set": values, "inputs": _field_inputs(row.get("inputs", {}))}
    import pandas as pd

    cells = {k: v for k, v in row.items() if _is_list(v) or not pd.isna(v)}
    name, weight = cells.pop("scenario", None), cells.pop("weight", None)
    inputs: dict[str, Table] = {}
    for key in list(cells):
        option, _, file = key.partition(".")
        if file and option in ["input", *_core.input_options()]:
            inputs.setdefault(file, {})["file" if option == "input" else option] = cells.pop(key)
    return {
        "name": None if name is None else str(name),
        "weight": weight,
        "set": settings(model, {k.removeprefix("parameter."): v for k, v in cells.items()}),
        "inputs": _field_inputs(inputs),
    }


def _scenarios(model: Model, table: Any) -> Any:
    if isinstance(table, str | os.PathLike):
        return _file("scenarios", table, "table")
    if is_a(table, "pandas", "DataFrame"):
        table = table.reset_index(drop=table.index.name is None).to_dict("records")
    return [_scenario(model, row) for row in table]


def _held_in(value: object) -> Iterator[HeldFile]:
    if isinstance(value, HeldFile):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _held_in(item)


@dataclass
class Recipe:
    """All that decides a run's results. Relative paths in `document` start in `folder`."""

    model: Model
    document: Table
    folder: Path

    @classmethod
    def of(cls, model: Model | PathLike, keys: Table, sweep_keys: Table | None = None) -> Recipe:
        """Keys that are None are left out. The others override those of a run file."""
        if isinstance(model, Model):
            recipe = cls(model, {"model": model.name}, Path.cwd())
        elif (path := path_of(model)) is None:
            recipe = cls(named_model(str(model)), {"model": model}, Path.cwd())
        else:
            spec = _core.Spec.read(path)
            recipe = cls.recorded(Model._of(spec, ()), spec, path.parent)
        recipe._lay_over({key: value for key, value in keys.items() if value is not None})
        if sweep_keys is not None:
            recipe._sweep({key: value for key, value in sweep_keys.items() if value is not None})
        recipe._check_directions()
        recipe._check_ids()
        return recipe

    @classmethod
    def recorded(cls, model: Model, spec: _core.Spec, folder: Path) -> Recipe:
        """Holds the inputs that were saved in the folder, which may then go."""
        document = tomllib.loads(spec.format(model._loaded))

        def held(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: held(item) for key, item in value.items()}
            return (isinstance(value, str) and HeldFile.saved_in(folder, Path(value).name)) or value

        document.update({key: held(document.get(key, {})) for key in ["parameters", "inputs"]})
        return cls(model, document, folder)

    def _lay_over(self, keys: Table) -> None:
        document = self.document
        for name, value in settings(self.model, keys.pop("parameters", {})).items():
            document.setdefault("parameters", {}).pop(name, None)  # later ones win
            document["parameters"][name] = value
            document.get("sweep", {}).get("vary", {}).pop(name, None)
            if name in document.get("record", {}).get("defaults", []):
                document["record"]["defaults"].remove(name)
        inputs = document.setdefault("inputs", {})
        for name, value in _field_inputs(keys.pop("inputs", {})).items():
            earlier = inputs.get(name, {}) if _is_options(value) else None
            if earlier is not None:
                value = (earlier if isinstance(earlier, dict) else {"file": earlier}) | value
            inputs[name] = value
        changes = keys.pop("change", [])
        for change in changes if _is_list(changes) else [changes]:
            document.setdefault("change", []).append(_change(self.model, change))
        if unknown := sorted(keys.keys() & self.model.parameters.keys() - set(_core.run_keys())):
            raise InputError(f"give {unknown[0]} as parameters={{{unknown[0]!r}: ...}}")
        document.update(keys)

    def _sweep(self, keys: Table) -> None:
        sweep = self.document.setdefault("sweep", {})
        for name, values in _mapping(keys.pop("vary", {}), "vary").items():
            sweep.setdefault("vary", {})[name] = _axis(self.model, name, values)
        if "scenarios" in keys:
            keys["scenarios"] = _scenarios(self.model, keys["scenarios"])
        sweep.update(keys)
        if not {"vary", "replicas", "scenarios"} & sweep.keys():
            raise InputError("there is nothing to sweep: give vary, replicas or scenarios")

    def _check_directions(self) -> None:
        given = self.document.get("parameters", {}) | self.document.get("sweep", {}).get("vary", {})
        if "directed" in self.model.parameters and "directed" not in given:
            if any(file.is_one_way for file in self.held_files()):
                warn("the graph's directions are ignored unless the parameter 'directed' is True")

    def _check_ids(self) -> None:
        """An input's file has no ids, and only an instance knows those of its network."""
        by_node = [file for file in self.held_files() if file.ids]
        if not by_node:
            return
        with _inputs.temporary_folder(self.held_files()) as folder:
            options = {k: v for k, v in self.document["inputs"].items() if _is_options(v)}
            without_inputs = parse_spec(self.document | {"inputs": options}, self.folder, folder)
            trial = _core.Session(self.model._loaded, without_inputs, _core.Job("cpu", 0, 0, None))
        _core.take_messages()  # the run itself will say the same
        for file in by_node:
            nodes = trial.node_ids() or map(str, range(len(file.ids)))
            if unknown := {unicodedata.normalize("NFC", node) for node in file.ids} - set(nodes):
                raise InputError(f"there is no node {min(unknown)!r}")

    def held_files(self) -> list[HeldFile]:
        return list(dict.fromkeys(_held_in(self.document)))

    def spec(self, held_in: Path) -> _core.Spec:
        return parse_spec(self.document, self.folder, held_in)
