"""Long work goes to a thread, so that the caller's can answer Ctrl-C and draw a progress bar."""

import contextlib
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Any, TypeVar

from . import _core
from ._errors import MOST_STEPS, tell, whole_number

Result = TypeVar("Result")

SECONDS_BETWEEN_LOOKS = 0.05
SECONDS_BEFORE_A_BAR = 1.0


@dataclass(frozen=True)
class Machine:
    """Where and how fast a run goes. None of it changes a result."""

    backend: str
    device: int
    threads: int | None
    memory_limit: int | None

    def job(self) -> _core.Job:
        return _core.Job(
            str(self.backend),
            whole_number(self.device, "device", 0, 2**31 - 1),
            0 if self.threads is None else whole_number(self.threads, "threads", 1, 4096),
            None
            if self.memory_limit is None
            else whole_number(self.memory_limit, "memory_limit", 1),
        )


class Bar:
    """With `wanted` None, it shows in a terminal or a notebook, once the work has proved long."""

    def __init__(self, wanted: bool | None, unit: str, position: Callable[[], tuple[int, int]]):
        self._wanted, self._unit, self._position = wanted, unit, position
        self._due = time.monotonic() + (0 if wanted else SECONDS_BEFORE_A_BAR)
        self._bar: Any = None

    def update(self) -> None:
        if self._wanted is False or time.monotonic() < self._due:
            return
        done, total = self._position()
        if self._bar is None:
            from tqdm.auto import tqdm

            is_hidden = not (self._wanted or "ipykernel" in sys.modules or sys.stderr.isatty())
            self._bar = tqdm(initial=done, unit=self._unit, leave=False, disable=is_hidden)
        self._bar.total = total if 0 < total < MOST_STEPS else None
        self._bar.update(max(0, done - self._bar.n))

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def wait_for(work: Callable[[], Result], job: _core.Job, bar: Bar | None = None) -> Result:
    """Does the work. If the wait is cut short, the work has stopped by the time this raises."""
    future: Future[Result] = Future()

    def attempt() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except BaseException as error:
                future.set_exception(error)

    try:
        threading.Thread(target=attempt, name="tessera").start()
        while not wait([future], SECONDS_BETWEEN_LOOKS).done:
            tell(_core.take_messages())
            if bar is not None:
                bar.update()
    except BaseException:
        job.interrupt(True)
        while not (future.cancel() or future.done()):
            with contextlib.suppress(KeyboardInterrupt):
                wait([future])
        job.interrupt(False)
        raise
    finally:
        if bar is not None:
            bar.close()
    tell(_core.take_messages())
    return future.result()
