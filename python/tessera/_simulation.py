"""A run in this process."""

from __future__ import annotations

import json
import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import MOST_STEPS, InputError, logger, tell, whole_number
from ._inputs import is_by_node, numbers_of, put_into, temporary_folder
from ._model import Field, Model, Observable, PathLike, described, plugin_folders
from ._recipe import Recipe, settings
from ._results import typed_ids
from ._toml import parse_spec
from ._waiting import SECONDS_BETWEEN_LOOKS, Bar, Machine, wait_for

if TYPE_CHECKING:
    import pandas as pd

    from ._widget import Widget

Result = TypeVar("Result")

CHECKPOINT = "checkpoint.h5"
SHOWN_PIXELS = 512
_READERS: dict[str, Callable[[str], Any]] = {"integer": int, "real": float, "bool": json.loads}


class Simulation:
    """A model that is ready to step.

    `sim[name]` gives a copy of a field as a NumPy array, rows first, and `sim[name] = values`
    writes one. Any thread may use it, and it can be pickled.

    Args:
        model: a `Model`, a model's name, or the path of a model file or a run file.
        preset: one of the model's presets.
        parameters: as `--set`. In place of a file, one takes a networkx graph, a SciPy sparse
            matrix, a DataFrame or an image's array. None unsets an optional one.
        inputs: the starting values of fields, as arrays or files.
        backend: "auto", "cpu" or "cuda". Like `device`, `threads` and `memory_limit` (in bytes),
            it changes no result.
        progress: whether to show a bar. By default, long work does in a terminal or a notebook.
        keys: any other key of a run file, such as `steps`, `average_from` or `change`.

    Raises:
        InputError: if a name, a value or a file is wrong.
    """

    model: Model
    shape: tuple[int, ...]  #: (nodes,), (height, width) or (depth, height, width)
    fields: dict[str, Field]
    backend: str  #: "cpu" or "cuda"
    progress: bool | None

    def __init__(
        self,
        model: Model | PathLike,
        *,
        preset: str | None = None,
        seed: int | None = None,
        replica: int | None = None,
        parameters: Mapping[str, Any] | None = None,
        inputs: Mapping[str, Any] | None = None,
        backend: str = "auto",
        device: int = 0,
        threads: int | None = None,
        memory_limit: int | None = None,
        progress: bool | None = None,
        **keys: Any,
    ) -> None:
        keys.update(preset=preset, seed=seed, replica=replica, parameters=parameters, inputs=inputs)
        if "frames" in keys:
            raise InputError("a Simulation stores no frames; tessera.run does")
        self._prepare(Recipe.of(model, keys), Machine(backend, device, threads, memory_limit))
        self.progress = progress
        self.reset()

    def _prepare(self, recipe: Recipe, machine: Machine) -> None:
        self.model, self._recipe, self._machine = recipe.model, recipe, machine
        self._lock = threading.RLock()
        self._job = machine.job()

    def _start(self, make: Callable[[], _core.Session]) -> None:
        self._session = wait_for(make, self._job)
        self._step_seconds = math.inf
        facts = json.loads(self._session.describe())
        self.shape, self.backend = tuple(facts["shape"]), facts["backend"]
        self.fields = described(Field, facts["fields"])
        self._shown: str = facts["fields"][facts["shown"]]["name"]
        self._last_step: int = facts["last_step"]
        observables = described(Observable, facts["observables"]).values()
        self._scalars = [each for each in observables if each.length == 0]
        self._arrays = [each for each in observables if each.length > 0]

    def _restore(self, checkpoint: _core.Checkpoint, allow_changed_plugin: bool = False) -> None:
        model, job = self.model._loaded, self._job
        self._start(lambda: _core.Session(model, checkpoint, job, allow_changed_plugin))

    def _call(self, method: Callable[..., Result], *arguments: Any) -> Result:
        with self._lock:
            try:
                return method(self._session, *arguments)
            finally:
                if messages := _core.take_messages():
                    tell(messages)

    def reset(self) -> None:
        """Goes back to step 0, as the simulation was made or, if it was resumed, recorded."""
        with self._lock, temporary_folder(self._recipe.held_files()) as folder:
            spec = self._recipe.spec(folder)
            self._start(lambda: _core.Session(self.model._loaded, spec, self._job))

    # Stepping

    def step(self, steps: int = 1) -> None:
        """Takes that many steps, or fewer if the model finishes.

        Ctrl-C stops it at a whole step, from which it can go on.

        Raises:
            RunError: if the run diverges.
        """
        steps = whole_number(steps, "steps")
        with self._lock:
            session, began = self._session, time.perf_counter()
            first = session.steps_done()
            target = first + steps
            # A thread would cost more than a few short steps.
            is_short = steps * self._step_seconds < SECONDS_BETWEEN_LOOKS
            if not (is_short and self._call(_core.Session.advance, target, SECONDS_BETWEEN_LOOKS)):
                job = self._job
                bar = Bar(self.progress, "step", lambda: (max(0, job.progress()[0] - first), steps))
                wait_for(lambda: session.advance(target, math.inf), job, bar)
            if taken := session.steps_done() - first:
                self._step_seconds = (time.perf_counter() - began) / taken

    def run(self, steps: int | None = None, *, every: int | None = None) -> pd.DataFrame:
        """Steps, and gives `step` and the scalar observables on the way.

        Args:
            steps: how many more. By default it goes to the run's own last step.
            every: there is a row now, at each multiple of this, and at the end. By default the
                run's own `every`, or 1.
        """
        every = self._recipe.document.get("every", 1) if every is None else every
        with self._lock:
            left = min(max(0, self._last_step - self.steps), MOST_STEPS)
            wanted = left if steps is None else whole_number(steps, "steps")
            first_value = self._call(_core.Session.take_rows, whole_number(every, "every", 1))
            try:
                self.step(wanted)
            finally:
                self._call(_core.Session.take_rows, None)
            if steps is None:
                self._call(_core.Session.warn_if_cut_off)
            return self._series_from(first_value)

    def _series_from(self, first_value: int) -> pd.DataFrame:
        import pandas as pd

        rows = self._call(_core.Session.rows, first_value).reshape(-1, 1 + len(self._scalars))
        columns = {"step": rows[:, 0].astype(np.int64)}
        for scalar, values in zip(self._scalars, rows.T[1:], strict=True):
            is_whole = scalar.integer and np.isfinite(values).all()
            columns[scalar.name] = values.astype(np.int64) if is_whole else values
        series = pd.DataFrame(columns)
        series.attrs["units"] = {each.name: each.unit for each in self._scalars if each.unit}
        return series

    # Looking

    @property
    def steps(self) -> int:
        """How many have been taken since step 0."""
        return self._call(_core.Session.steps_done)

    @property
    def finished(self) -> bool:
        """Whether nothing can change any more, unless a field or a parameter is changed."""
        return self._call(_core.Session.finished)

    @property
    def state_hash(self) -> str:
        """16 hex digits, as the command line prints them."""
        return self._call(_core.Session.hash)

    @property
    def observables(self) -> dict[str, Any]:
        """Their present values: numbers, and NumPy arrays."""
        scalars, arrays = self._call(_core.Session.observe)
        values: dict[str, Any] = {
            each.name: int(value) if each.integer and math.isfinite(value) else value
            for each, value in zip(self._scalars, scalars, strict=True)
        }
        return values | {a.name: np.array(row) for a, row in zip(self._arrays, arrays, strict=True)}

    @property
    def parameters(self) -> dict[str, Any]:
        """Their present values, as the model resolved them. `set` changes them."""
        texts = json.loads(self._call(_core.Session.describe))["values"]
        return {
            each.name: None if text is None else _READERS.get(each.type, str)(text)
            for each, text in zip(self.model.parameters.values(), texts, strict=True)
        }

    @property
    def series(self) -> pd.DataFrame:
        """The rows of all calls of `run` so far, those cut short included."""
        return self._series_from(0)

    @property
    def averages(self) -> pd.DataFrame:
        """The `mean`, `variance` and `samples` of each scalar observable since `average_from`."""
        import pandas as pd

        if "average_from" not in self._recipe.document:
            raise InputError("there are no averages without average_from")
        names = pd.Index([each.name for each in self._scalars], name="observable")
        rows = self._call(_core.Session.averages)
        return pd.DataFrame(rows, names, ["mean", "variance", "samples"]).astype({"samples": int})

    @cached_property
    def nodes(self) -> NDArray[Any]:
        """A network's ids, in the order of its fields: integers if all are, and otherwise text."""
        if len(self.shape) != 1:
            raise InputError(f"{self.model.name} is not a network")
        ids = self._call(_core.Session.node_ids)
        nodes = np.array(typed_ids(ids)) if ids else np.arange(self.shape[0])
        nodes.flags.writeable = False
        return nodes

    def _index_of(self, field: str) -> int:
        return self._call(_core.Session.field_named, str(field))

    def __contains__(self, field: object) -> bool:
        return field in self.fields

    def __iter__(self) -> Iterator[str]:
        return iter(self.fields)

    def __getitem__(self, field: str) -> NDArray[Any]:
        """A copy, which is the caller's own. Changing it does not change the simulation."""
        index = self._index_of(field)
        values = np.empty(self.shape, self.fields[field].type)
        self._call(_core.Session.read, index, values)
        return values

    def device_array(self, field: str) -> Any:
        """A copy in the back end's memory, for the `from_dlpack` of PyTorch, JAX, CuPy or NumPy."""
        if self.backend == "cpu":
            return self[field]
        index = self._index_of(field)
        like = np.empty(0, self.fields[field].type)
        array, was_uploaded = self._call(_core.Session.device_array, index, like)
        if was_uploaded:
            logger.info("%s is not held on the GPU, so it came from main memory", field)
        return array

    # Changing

    def __setitem__(self, field: str, values: Any) -> None:
        """Takes an array or a number, and for a network also a dict or Series by the nodes' ids.

        NaN leaves a cell as it is. A checkpoint keeps the effect, but a run file cannot repeat it.
        """
        self._index_of(field)
        array = self._by_node(field, values) if is_by_node(values) else numbers_of(values, field)
        if array.ndim > 0 and self.shape not in [array.shape, (1, *array.shape)]:
            raise InputError(f"{field} has the shape {self.shape}, not {array.shape}")
        whole = np.empty(self.shape)
        whole[...] = array
        self._call(_core.Session.write, field, whole)

    def _by_node(self, field: str, values: Any) -> NDArray[np.float64]:
        places = {str(node): place for place, node in enumerate(self.nodes.tolist())}
        given = {str(node): value for node, value in values.items()}
        if unknown := given.keys() - places.keys():
            raise InputError(f"there is no node {min(unknown)!r}")
        array = np.full(self.shape, np.nan)
        array[[places[node] for node in given]] = numbers_of(list(given.values()), field)
        return array

    def _change(self, **change: Any) -> None:
        spec = parse_spec({"model": self.model.name, "change": {"step": 0, **change}})
        self._call(_core.Session.change, spec)
        self._step_seconds = math.inf

    def set(self, /, **parameters: Any) -> None:
        """Changes live parameters, all or none. A saved run repeats it as a timed change."""
        self._change(set=settings(self.model, parameters))

    def paint(self, field: str, value: float | str, *, x: int, y: int, **stroke: float) -> None:
        """Sets a cell to a number or a category, as a timed change that a saved run repeats.

        `stroke` may hold `radius`, `to_x` and `to_y`, and in a volume `z` and `to_z`.
        """
        self._change(paint={"field": field, "value": value, "x": x, "y": y, **stroke})

    # Keeping

    def save(self, folder: PathLike, *, overwrite: bool = False) -> None:
        """Writes a result folder with the present fields, `series`, and the inputs from memory.

        `tessera.resume`, `tessera.open`, the command line and the window all open it.
        """
        path = Path(folder).expanduser().absolute()
        with self._lock, put_into(path, self._recipe.held_files()):
            wait_for(lambda: self._session.save(path, bool(overwrite)), self._job)

    def _checkpoint(self, folder: Path) -> Path:
        self._call(_core.Session.save_checkpoint, folder / CHECKPOINT)
        return folder / CHECKPOINT

    def copy(self) -> Simulation:
        """An independent twin, which takes the same course unless one of the two is changed."""
        twin = Simulation.__new__(Simulation)
        twin._prepare(self._recipe, self._machine)
        twin.progress = self.progress
        with temporary_folder(self._recipe.held_files()) as folder:
            twin._restore(_core.Checkpoint(self._checkpoint(folder)))
        return twin

    def __copy__(self) -> Simulation:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Simulation:
        return self.copy()

    def __getstate__(self) -> tuple[Recipe, Machine, bool | None, bytes]:
        with temporary_folder() as folder:
            return self._recipe, self._machine, self.progress, self._checkpoint(folder).read_bytes()

    def __setstate__(self, state: tuple[Recipe, Machine, bool | None, bytes]) -> None:
        recipe, machine, self.progress, content = state
        self._prepare(recipe, machine)
        with temporary_folder(recipe.held_files()) as folder:
            (folder / CHECKPOINT).write_bytes(content)
            self._restore(_core.Checkpoint(folder / CHECKPOINT))

    # Showing

    def picture(
        self,
        field: str | None = None,
        *,
        slice: str | None = None,
        palette: str | None = None,
        range: tuple[float, float] | None = None,
        longest_side: int = 4096,
    ) -> NDArray[np.uint8]:
        """The field, by default the shown one, as `final.png` has it: height x width x RGB.

        `slice` chooses a volume's plane, as in "z=12". `range` gives the palette's ends.
        """
        if palette is not None and palette not in _core.palettes():
            raise InputError(f"there is no palette {palette!r}; choose from {_core.palettes()}")
        height, width, rgb = self._call(
            _core.Session.draw,
            self._index_of(field or self._shown),
            slice or self._recipe.document.get("slice", ""),
            palette or "",
            range,
            whole_number(longest_side, "longest_side", 1, 2**16),
        )
        return np.frombuffer(bytearray(rgb), np.uint8).reshape(height, width, 3)

    def _repr_png_(self) -> bytes:
        rgb = self.picture(longest_side=2 * SHOWN_PIXELS)
        zoom = max(1, SHOWN_PIXELS // max(rgb.shape[:2]))
        return _core.encode_png(rgb.repeat(zoom, axis=0).repeat(zoom, axis=1))

    def widget(self) -> Widget:
        """Play, sliders and a live picture, for a notebook. They act on this simulation."""
        from ._widget import Widget

        return Widget(self)

    def __repr__(self) -> str:
        size = " x ".join(map(str, self.shape))
        return f"<tessera.Simulation {self.model.name}, {size}, step {self.steps}, {self.backend}>"


def resume(
    folder: PathLike,
    *,
    allow_changed_plugin: bool = False,
    plugins: PathLike | Iterable[PathLike] = (),
    backend: str = "auto",
    device: int = 0,
    threads: int | None = None,
    memory_limit: int | None = None,
    progress: bool | None = None,
) -> Simulation:
    """The simulation of a result folder, at its checkpoint. The folder is left as it is."""
    path = Path(folder).expanduser().absolute()
    file = path if path.is_file() else path / CHECKPOINT
    checkpoint = _core.Checkpoint(file)
    spec = checkpoint.spec()
    recipe = Recipe.recorded(Model._of(spec, plugin_folders(plugins)), spec, file.parent)
    simulation = Simulation.__new__(Simulation)
    simulation._prepare(recipe, Machine(backend, device, threads, memory_limit))
    simulation.progress = progress
    simulation._restore(checkpoint, bool(allow_changed_plugin))
    return simulation
