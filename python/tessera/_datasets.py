"""Tessera's HDF5 files as xarray, with coordinates, units and physical time."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import xarray as xr
from xarray.core import indexing

from ._errors import InputError

NEWEST_FORMAT = 1
SPACE = {1: ["node"], 2: ["y", "x"], 3: ["z", "y", "x"]}
# Those that xarray's plots and its writers know.
CONVENTIONAL_NAMES = {"unit": "units", "help": "description"}


class _Stored(xr.backends.BackendArray):
    def __init__(self, dataset: h5py.Dataset) -> None:
        self.dataset, self.shape, self.dtype = dataset, dataset.shape, dataset.dtype

    def __getitem__(self, key: Any) -> Any:
        support = indexing.IndexingSupport.OUTER_1VECTOR
        return indexing.explicit_indexing_adapter(
            key, self.shape, support, self.dataset.__getitem__
        )

    def __deepcopy__(self, memo: object) -> "_Stored":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return indexing.NumpyIndexingAdapter, (self.dataset[...],)


def _attributes(item: h5py.HLObject) -> dict[str, Any]:
    attributes = {}
    for name, value in item.attrs.items():
        if isinstance(value, np.ndarray | np.generic) and value.size == 1:
            value = value.item()
        text = value.decode(errors="replace") if isinstance(value, bytes) else value
        attributes[CONVENTIONAL_NAMES.get(name, name)] = text
    return attributes


def _variable(dimensions: list[str], dataset: h5py.Dataset) -> xr.Variable:
    values = indexing.MemoryCachedArray(
        indexing.CopyOnWriteArray(indexing.LazilyIndexedArray(_Stored(dataset)))
    )
    return xr.Variable(dimensions, values, _attributes(dataset))


def _open(path: Path) -> h5py.File:
    try:
        file = h5py.File(path, "r", locking=False)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error}") from None
    if _attributes(file).get("format", 1) > NEWEST_FORMAT:
        raise InputError(f"{path} was written by a newer Tessera")
    return file


def _with_places(data: xr.Dataset, settings: Mapping[str, Any]) -> xr.Dataset:
    """Cells' centres on the map or in a model file's own x, y and z, or else their numbers."""
    dx = settings.get("parameters", {}).get("dx") if "model_text" in settings else None
    places = {axis: np.arange(data.sizes[axis]) for axis in "xyz" if axis in data.sizes}
    if "georeference" in data.attrs and len(places) == 2:
        left, top, width, height = data.attrs["georeference"][:4]
        places = {"x": left + (places["x"] + 0.5) * width, "y": top - (places["y"] + 0.5) * height}
    elif dx is not None:
        places = {axis: (cells + 0.5) * dx for axis, cells in places.items()}
    return data.assign_coords(places)


def open_fields(path: Path, settings: Mapping[str, Any], node_ids: Any) -> xr.Dataset:
    file = _open(path)
    coordinates = {
        name: xr.Variable(["step"], file[name][...], _attributes(file[name]))
        for name in ["step", "time"]
        if name in file and file[name].ndim == 1
    }
    variables = {}
    fields = {name: item for name, item in file.items() if getattr(item, "ndim", 0) > 1}
    for name, field in fields.items():
        free_name = f"{name}_field" if name in SPACE[field.ndim - 1] else name
        variables[free_name] = _variable(["step", *SPACE[field.ndim - 1]], field)
    arrays = file.get("observables", {})
    for name, array in arrays.items():
        if array.ndim == 1:  # the edges of another's bins
            continue
        bins = f"{name}_bin"
        variables[f"{name}_observable" if name in fields else name] = _variable(
            ["step", bins], array
        )
        edges = np.asarray(arrays.get(f"{name}_bin_edges", array.attrs.get("bin_edges", [])))
        coordinates[bins] = xr.Variable([bins], edges[:-1] if edges.size else range(array.shape[1]))
    if node_ids is not None:
        coordinates["node"] = xr.Variable(["node"], np.asarray(node_ids))
    data = _with_places(xr.Dataset(variables, coordinates, _attributes(file)), settings)
    if "time" in coordinates:
        data = data.set_xindex("time")
    data.set_close(file.close)
    return data


def open_mean(path: Path, settings: Mapping[str, Any]) -> xr.DataArray:
    with _open(path) as file:
        ((name, mean),) = file.items()
        data = xr.Dataset({name: (SPACE[mean.ndim], mean[...])}, attrs=_attributes(file))
    return _with_places(data, settings)[name].assign_attrs(data.attrs)
