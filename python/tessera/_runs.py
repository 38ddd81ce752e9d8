"""Whole runs and sweeps, from their arguments to their results."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from . import _core
from ._errors import whole_number
from ._inputs import put_into, temporary_folder
from ._model import Model, PathLike
from ._recipe import Recipe
from ._results import Results, Study
from ._waiting import Bar, Machine, wait_for


@contextlib.contextmanager
def _folder_for(recipe: Recipe, out: PathLike | None) -> Iterator[Path]:
    if out is None:
        with temporary_folder(recipe.held_files()) as folder:
            yield folder
    else:
        folder = Path(out).expanduser().absolute()
        with put_into(folder, recipe.held_files()):
            yield folder


def run(
    model: Model | PathLike,
    *,
    out: PathLike | None = None,
    overwrite: bool = False,
    checkpoint_every: int | None = None,
    backend: str = "auto",
    device: int = 0,
    threads: int | None = None,
    memory_limit: int | None = None,
    progress: bool | None = None,
    **keys: Any,
) -> Results:
    """Runs a model to its end and stores the results, as `tessera run --out` does.

    The arguments are those of `Simulation`, and `frames=N` stores the fields every N steps.
    Without `out`, the results are read into memory and no file is left. After Ctrl-C, `out` holds
    the results so far.
    """
    recipe = Recipe.of(model, keys)
    job = Machine(backend, device, threads, memory_limit).job()
    if checkpoint_every is not None:
        checkpoint_every = whole_number(checkpoint_every, "checkpoint_every", 1)
    with _folder_for(recipe, out) as folder:
        task = recipe.model._loaded, recipe.spec(folder), job
        bar = Bar(progress, "step", job.progress)
        wait_for(lambda: _core.run_into(folder, overwrite, *task, checkpoint_every), job, bar)
        return Results(folder, in_memory=out is None)


def sweep(
    model: Model | PathLike,
    *,
    vary: Mapping[str, Any] | None = None,
    replicas: int | None = None,
    scenarios: Any = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    allow_changed_plugin: bool = False,
    backend: str = "auto",
    device: int = 0,
    threads: int | None = None,
    memory_limit: int | None = None,
    progress: bool | None = None,
    **keys: Any,
) -> Study:
    """Runs every combination of the varied values `replicas` times, as `tessera sweep` does.

    Args:
        vary: for each parameter its values, or text such as "0:1:11" or "1e-3:1:4:log".
        scenarios: a DataFrame, a list of dicts or a CSV file, with a point in each row.
        out: the folder for the tables and figures. The same call goes on after Ctrl-C. Without
            it, the results are read into memory and no file is left.
        keys: the arguments of `Simulation`, and any key of a run file's [sweep], such as
            `quantiles`, `keep_series` or `mean_field`.

    Runs that fail get a warning and their message in `runs["error"]`. If all fail, it raises.
    """
    run_keys = _core.run_keys()
    own = {key: keys.pop(key) for key in list(keys) if key not in run_keys}
    recipe = Recipe.of(model, keys, dict(own, vary=vary, replicas=replicas, scenarios=scenarios))
    job = Machine(backend, device, threads, memory_limit).job()
    with _folder_for(recipe, out) as folder:
        task = recipe.model._loaded, recipe.spec(folder), job, out is not None
        bar = Bar(progress, "run", job.progress)
        wait_for(lambda: _core.sweep_into(folder, overwrite, *task, allow_changed_plugin), job, bar)
        return Study(folder, in_memory=out is None)
