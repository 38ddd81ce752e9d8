"""Simulations on lattices and networks.

`Simulation` steps a model in this process. `run` and `sweep` do what the commands of those names
do, and `open` reads the folders that they write. pandas and xarray are imported when first needed.
"""

from . import _core
from ._errors import InputError, RunError, TesseraWarning
from ._model import Field, Model, Observable, Parameter, models
from ._results import Results, Study, open
from ._runs import run, sweep
from ._simulation import Simulation, resume

__version__: str = _core.version

__all__ = [
    "Field",
    "InputError",
    "Model",
    "Observable",
    "Parameter",
    "Results",
    "RunError",
    "Simulation",
    "Study",
    "TesseraWarning",
    "models",
    "open",
    "resume",
    "run",
    "sweep",
]
