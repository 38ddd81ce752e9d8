"""The notebook's controls. The browser asks for each frame, so a closed tab stops the run."""

from __future__ import annotations

import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import anywidget
import traitlets

from . import _core
from ._errors import InputError, RunError

if TYPE_CHECKING:
    from ._simulation import Simulation

NOTCHES = 200
LONGEST_SIDE = 1024
SECONDS_A_FRAME = 0.1


def _controls(simulation: Simulation) -> list[dict[str, Any]]:
    model = simulation.model
    return [
        {
            "name": parameter.name,
            "type": parameter.type,
            "help": parameter.help,
            "unit": parameter.unit,
            "choices": parameter.choices,
            "notches": model._loaded.slider(index, NOTCHES),
        }
        for index, parameter in enumerate(model.parameters.values())
        if parameter.live
    ]


def _reading(value: float, unit: str) -> str:
    return f"{value:{',' if isinstance(value, int) else '.6g'}} {unit}"


class Widget(anywidget.AnyWidget):
    """Shows a simulation and steers it. After changing that in code, call `refresh`."""

    _esm = Path(__file__).with_name("widget.js").read_text()
    _css = Path(__file__).with_name("widget.css").read_text()

    layout_of_model = traitlets.Dict().tag(sync=True)
    status = traitlets.Dict().tag(sync=True)
    png = traitlets.Bytes().tag(sync=True)

    def __init__(self, simulation: Simulation) -> None:
        self.simulation = simulation
        self._field = simulation._shown
        self._plane = simulation.shape[0] // 2 if len(simulation.shape) == 3 else None
        self._steered: dict[str, Any] = {}
        super().__init__(
            layout_of_model={
                "title": simulation.model.name,
                "fields": list(simulation.fields),
                "depth": simulation.shape[0] if self._plane is not None else 0,
                "steps_a_frame": max(1, simulation.model.default_steps // 500),
                "controls": _controls(simulation),
            }
        )
        self.on_msg(self._obey)
        self.refresh()

    def refresh(self, problem: str = "") -> None:
        """Shows the simulation as it is now."""
        simulation = self.simulation
        status = dict(self.status, field=self._field, plane=self._plane, problem=problem)
        with self.hold_sync():
            try:
                plane = None if self._plane is None else f"z={self._plane}"
                rgb = simulation.picture(self._field, slice=plane, longest_side=LONGEST_SIDE)
                self.png = _core.encode_png(rgb)
                values = simulation.observables
                status.update(
                    finished=simulation.finished,
                    parameters=simulation.parameters,
                    observables={
                        each.name: _reading(values[each.name], each.unit)
                        for each in simulation._scalars
                    },
                )
            except RunError as error:
                status["problem"] = str(error)
            self.status = dict(status, step=simulation.steps)

    def _step(self, steps: int) -> None:
        """Takes fewer if they would keep the controls waiting."""
        simulation = self.simulation
        target, deadline = simulation.steps + steps, time.monotonic() + SECONDS_A_FRAME
        while simulation.steps < target and not simulation.finished and time.monotonic() < deadline:
            affordable = max(1, int(SECONDS_A_FRAME / simulation._step_seconds))
            simulation.step(min(affordable, target - simulation.steps))

    def _obey(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        problem = ""
        try:
            match message:
                case {"step": steps}:
                    self._step(steps)
                case {"set": parameters}:
                    self.simulation.set(**parameters)
                    self._steered.update(parameters)
                case {"reset": _}:
                    self.simulation.reset()
                    self.simulation.set(**self._steered)
                case {"field": field}:
                    self._field = field
                case {"plane": plane}:
                    self._plane = plane
        except (InputError, RunError) as error:
            problem = str(error)
        except KeyboardInterrupt:
            problem = "interrupted"
        self.refresh(problem)
        self.send({"answers": message.get("id")})
