"""Result folders, as DataFrames and xarray."""

from __future__ import annotations

import re
import tomllib
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._errors import TEMPORARY_PREFIX, InputError
from ._model import PathLike

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

TEXT_COLUMNS = ["id", "scenario", "state_hash", "error"]


def typed_ids(ids: list[str]) -> list[int] | list[str]:
    """Integers, if all are written as such."""
    are_integers = all(re.fullmatch("0|-?[1-9][0-9]*", node) for node in ids)
    return [int(node) for node in ids] if are_integers else ids


def _read_table(file: Path) -> pd.DataFrame:
    import pandas as pd

    names = pd.read_csv(file, nrows=0).columns
    # Before 3.1, pandas gets a number's last digit wrong unless it is asked not to.
    is_exact = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
    table = pd.read_csv(
        file,
        dtype=dict.fromkeys(TEXT_COLUMNS, str),
        keep_default_na=False,
        na_values={name: [""] if name in TEXT_COLUMNS else ["", "nan"] for name in names},
        low_memory=False,
        **({} if is_exact else {"float_precision": "round_trip"}),
    )
    # Tessera guards text against spreadsheets with an apostrophe.
    for name in table.select_dtypes(exclude=["number", "bool"]):
        text = table[name].str.removeprefix("'")
        table[name] = text.str.replace(rf"^.*/{TEMPORARY_PREFIX}\w+/inputs/", "", regex=True)
    return table


def _read_record(folder: Path) -> dict[str, Any]:
    try:
        return tomllib.loads((folder / "run.toml").read_text("utf-8-sig", errors="replace"))
    except OSError as error:
        raise InputError(f"{folder} holds no results: run.toml: {error.strerror}") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{folder / 'run.toml'} is not valid TOML: {error}") from None


class _Folder:
    folder: Path | None  #: None if the results are in memory alone
    settings: dict[str, Any]  #: run.toml

    def __init__(self, folder: Path, in_memory: bool) -> None:
        self.folder = folder
        self.settings = _read_record(folder)
        self._tables: dict[str, pd.DataFrame] = {}
        if in_memory:
            self._tables = {file.stem: _read_table(file) for file in folder.glob("*.csv")}
            self._load_arrays()
            self.folder = None

    def _load_arrays(self) -> None:
        raise NotImplementedError

    def _file(self, name: str, hint: str = "") -> Path:
        if self.folder is None or not (self.folder / name).is_file():
            raise InputError(f"these results have no {name}{hint and '; ' + hint}")
        return self.folder / name

    def table(self, name: str) -> pd.DataFrame:
        """The file `name`.csv."""
        return self._table(name)

    def _table(self, name: str, hint: str = "") -> pd.DataFrame:
        if name not in self._tables:
            self._tables[name] = _read_table(self._file(f"{name}.csv", hint))
        return self._tables[name]

    def __repr__(self) -> str:
        place = self.folder or "memory"
        return f"<tessera.{type(self).__name__} of {self.settings.get('model')}, in {place}>"


class Results(_Folder):
    """What a run has left. Each part is read when it is first asked for."""

    def _load_arrays(self) -> None:
        self.fields.load().close()

    @cached_property
    def fields(self) -> xr.Dataset:
        """The fields and array observables at each stored step. Only what is used is read."""
        from ._datasets import open_fields

        ids = self.nodes.index if self._file("fields.h5").with_name("nodes.csv").exists() else None
        return open_fields(self._file("fields.h5"), self.settings, ids)

    @property
    def series(self) -> pd.DataFrame:
        """`step` and the scalar observables."""
        return self._table("series")

    @property
    def averages(self) -> pd.DataFrame:
        """The `mean`, `variance` and `samples` of each observable over time."""
        return self._table("averages", "they need average_from").set_index("observable")

    @property
    def nodes(self) -> pd.DataFrame:
        """A network's final fields, by the nodes' ids."""
        table = self._table("nodes", "only a network has nodes")
        return table.assign(id=typed_ids(list(table["id"]))).set_index("id")

    @property
    def state_hash(self) -> str | None:
        """Of the final state, as 16 hex digits. None if the run has failed."""
        state_hash: str | None = self.settings.get("record", {}).get("state_hash")
        return state_hash


class Study(_Folder):
    """What a sweep has left. The DataFrames have the columns of its CSV files."""

    def _load_arrays(self) -> None:
        _ = self.mean_fields

    @property
    def runs(self) -> pd.DataFrame:
        """A row for each run."""
        return self._table("runs", "the sweep has not ended")

    @property
    def summary(self) -> pd.DataFrame:
        """A row for each point."""
        return self._table("summary", "the sweep has not ended")

    @property
    def series(self) -> pd.DataFrame:
        """The mean over replicas at each point and step."""
        return self._table("series", "it needs every=N")

    @property
    def run_series(self) -> pd.DataFrame:
        """The series of each run."""
        return self._table("run_series", "it needs keep_series=True")

    @cached_property
    def mean_fields(self) -> dict[str, xr.DataArray]:
        """Each file mean_NAME.h5, by NAME."""
        files = sorted(self._file("run.toml").parent.glob("mean_*.h5"))
        if not files:
            return {}
        from ._datasets import open_mean

        return {file.stem.removeprefix("mean_"): open_mean(file, self.settings) for file in files}


def open(folder: PathLike) -> Results | Study:
    """The `Results` of a run or the `Study` of a sweep, whichever the folder holds."""
    path = Path(folder).expanduser().absolute()
    is_sweep = "replicas" in _read_record(path).get("sweep", {})
    return (Study if is_sweep else Results)(path, in_memory=False)
