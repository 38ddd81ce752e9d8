"""Arrays, graphs and tables as the files that the host reads, and that a saved folder holds."""

from __future__ import annotations

import contextlib
import csv
import hashlib
import io
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import TEMPORARY_PREFIX, InputError

INPUTS = "inputs"
DLPACK_CPU = 1


@dataclass(frozen=True)
class HeldFile:
    """A file in memory. Its name tells its content, so it never replaces another."""

    name: str
    content: bytes = field(repr=False, compare=False)
    is_one_way: bool = False  #: a graph whose edges have directions
    ids: tuple[str, ...] = field(default=(), repr=False, compare=False)  #: if given by node

    @classmethod
    def of(cls, label: str, suffix: str, content: bytes, **facts: Any) -> HeldFile:
        stem = re.sub(r"\W", "_", label)
        return cls(f"{stem}-{hashlib.sha256(content).hexdigest()[:12]}{suffix}", content, **facts)

    @classmethod
    def saved_in(cls, folder: Path, name: str) -> HeldFile | None:
        """None unless the folder holds such a file of this name, unchanged."""
        parts = re.fullmatch(r"(\w*)-[0-9a-f]{12}(\.\w+)", name)
        if parts is None or not (folder / INPUTS / name).is_file():
            return None
        file = cls.of(parts[1], parts[2], (folder / INPUTS / name).read_bytes())
        return file if file.name == name else None

    def path_in(self, folder: Path) -> Path:
        return folder / INPUTS / self.name


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content


@contextlib.contextmanager
def put_into(folder: Path, files: Iterable[HeldFile]) -> Iterator[None]:
    """If the body is refused as bad input, what this has added is taken away again."""
    added: list[Path] = []
    try:
        for file in files:
            path = file.path_in(folder)
            if _holds(path, file.content):
                continue
            added += [new for new in [*reversed(path.parents), path] if not new.exists()]
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(file.content)
            except OSError as error:
                raise InputError(f"cannot write {path}: {error.strerror}") from error
        yield
    except InputError:
        for path in reversed(added):
            with contextlib.suppress(OSError):
                path.rmdir() if path.is_dir() else path.unlink()
        raise


@contextlib.contextmanager
def temporary_folder(files: Iterable[HeldFile] = ()) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=TEMPORARY_PREFIX) as name, put_into(Path(name), files):
        yield Path(name)


def is_a(value: object, module: str, kind: str) -> bool:
    """Whoever has such an object has imported its module."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], kind))


def is_by_node(values: object) -> bool:
    return isinstance(values, Mapping) or is_a(values, "pandas", "Series")


def numbers_of(values: Any, name: str) -> NDArray[Any]:
    """In main memory. What is masked or missing becomes NaN."""
    if hasattr(values, "__dlpack_device__") and values.__dlpack_device__()[0] != DLPACK_CPU:
        values = np.from_dlpack(values, device="cpu")
    if np.ma.isMaskedArray(values):
        values = np.ma.filled(values.astype(float), np.nan)
    try:
        array = np.asarray(values)
        if array.dtype == object and values is not None:
            array = array.astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} takes an array of numbers: {error}") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} takes real numbers, not {array.dtype}")
    return array


def raster_file(name: str, values: Any) -> HeldFile:
    ids: tuple[str, ...] = ()
    if is_by_node(values):
        by_id = {str(node): value for node, value in values.items()}
        are_integers = all(re.fullmatch("-?[0-9]+", node) for node in by_id)
        ids = tuple(sorted(by_id, key=int if are_integers else str))  # as the host numbers nodes
        values = [by_id[node] for node in ids]
    stream = io.BytesIO()
    np.save(stream, numbers_of(values, name))
    return HeldFile.of(name, ".npy", stream.getvalue(), ids=ids)


def image_file(name: str, values: Any) -> HeldFile:
    pixels = numbers_of(values, name)
    if pixels.ndim == 2:
        pixels = np.dstack([pixels] * 3)
    white = 1 if pixels.dtype.kind in "bf" else 255
    if pixels.shape[2:] not in [(3,), (4,)] or pixels.size == 0:
        raise InputError(f"{name} takes rows of grey, RGB or RGBA pixels, not shape {pixels.shape}")
    if not np.all((pixels >= 0) & (pixels <= white)):
        raise InputError(f"the levels of {name} must be integers to 255, or real numbers to 1")
    rgb = np.ascontiguousarray(np.rint(pixels[..., :3] * (255 / white)), np.uint8)
    return HeldFile.of(name, ".png", _core.encode_png(rgb))


def table_file(name: str, rows: Any) -> HeldFile:
    """An index that has a name is a column too."""
    import pandas as pd

    try:
        table = pd.DataFrame(rows)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} takes a DataFrame or a file: {error}") from None
    named_index = table.index.name is not None and table.index.name not in table.columns
    return HeldFile.of(name, ".csv", table.to_csv(index=named_index).encode())


def graph_file(name: str, graph: Any) -> HeldFile:
    if is_a(graph, "networkx", "Graph"):
        return _graphml(name, graph.nodes, graph.edges(data="weight"), graph.is_directed())
    if is_a(graph, "scipy.sparse", "sparray") or is_a(graph, "scipy.sparse", "spmatrix"):
        return _adjacency_file(name, graph)
    if is_a(graph, "pandas", "DataFrame"):
        return _edge_list(name, graph)
    raise InputError(
        f"{name} takes a networkx graph, a SciPy sparse matrix, a DataFrame of edges or a file, "
        f"not {type(graph).__name__}"
    )


def _graphml(
    name: str, nodes: Iterable[Any], edges: Iterable[tuple[Any, Any, Any]], is_one_way: bool
) -> HeldFile:
    from xml.sax.saxutils import escape, quoteattr

    ids = {node: quoteattr(str(node)) for node in nodes}
    lines = [
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
        '<key id="w" for="edge" attr.name="weight" attr.type="double"/>',
        f'<graph edgedefault="{"directed" if is_one_way else "undirected"}">',
        *(f"<node id={quoted}/>" for quoted in ids.values()),
    ]
    for source, target, weight in edges:
        end = "/>" if weight is None else f'><data key="w">{escape(str(weight))}</data></edge>'
        lines.append(f"<edge source={ids[source]} target={ids[target]}{end}")
    lines.append("</graph></graphml>\n")
    return HeldFile.of(name, ".graphml", "\n".join(lines).encode(), is_one_way=is_one_way)


def _adjacency_file(name: str, matrix: Any) -> HeldFile:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind not in "biuf":
        raise InputError(f"{name} takes a square matrix of real numbers, not {matrix!r}")
    matrix = matrix.tocsr().astype(float)
    matrix.sum_duplicates()
    is_one_way = (matrix != matrix.T).nnz > 0
    entries = matrix.tocoo()
    kept = (entries.data != 0) & (is_one_way | (entries.row <= entries.col))
    weights = entries.data[kept]
    edges = zip(
        entries.row[kept].tolist(),
        entries.col[kept].tolist(),
        [None] * len(weights) if np.all(weights == 1) else weights.tolist(),
        strict=True,
    )
    return _graphml(name, range(matrix.shape[0]), edges, is_one_way)


def _edge_list(name: str, edges: Any) -> HeldFile:
    columns = {str(column).lower(): column for column in edges.columns}
    weight = [columns.pop("weight")] if "weight" in columns else []
    known = [pair for pair in [["source", "target"], ["from", "to"]] if set(pair) <= set(columns)]
    ends = [columns[key] for key in (known[0] if known else columns)]
    if len(ends) != 2:
        raise InputError(
            f"the edges of {name} need columns 'source' and 'target', or only two besides "
            f"'weight'; they have {list(edges.columns)}"
        )
    if edges[ends].isna().any(axis=None):
        raise InputError(f"an edge of {name} lacks an end")
    text = edges[ends + weight].to_csv(
        index=False,
        header=["source", "target", "weight"][: 2 + len(weight)],
        quoting=csv.QUOTE_NONNUMERIC,
    )
    return HeldFile.of(name, ".csv", text.encode())
