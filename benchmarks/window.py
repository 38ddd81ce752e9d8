#!/usr/bin/env python3
"""Times the window: its start, an edit, its frame rate beside slow models, and its cost paused.

Usage: xvfb-run -a -s '-screen 0 1280x720x24' window.py TESSERA. It needs xdotool.
"""

import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# One step takes about a second, and leaves a core for the software renderer.
SLOW_MODEL = "percolation --set size=2048 --set samples=128 --backend cpu --threads 1".split()
VOLUME = "gray-scott-3d --set size=256 --backend cpu --threads 1".split()
MODEL_FILE = Path(__file__).parent.parent / "models/brusselator.toml"
TRIALS = 5


class Window:
    def __init__(self, tessera: str, report: Path, arguments: list[str]) -> None:
        report.unlink(missing_ok=True)
        self.report = report
        own = {"TESSERA_GUI_REPORT": str(report), "XDG_DATA_HOME": str(report.parent)}
        environment = {**os.environ, **own}
        self.process = subprocess.Popen([tessera, "gui", *arguments], env=environment)

    def text(self, key: str) -> str:
        lines = self.report.read_text().splitlines() if self.report.exists() else []
        return dict(line.split("\t", 1) for line in lines).get(key, "")

    def number(self, key: str) -> float:
        return float(self.text(key) or 0)

    def await_a_step(self) -> None:
        while self.number("step") == 0:
            if self.process.poll() is not None:
                sys.exit("the window has closed")
            time.sleep(0.01)

    def set_running(self, running: bool) -> None:
        if bool(self.number("running")) != running:
            subprocess.run(["xdotool", "mousemove", "600", "300", "key", "space"], check=True)
        time.sleep(3)

    def frame_rate(self) -> float:
        """Frames are drawn only when something happens, so the pointer keeps moving."""
        moves = [f"mousemove {500 + move % 200} 300 sleep 0.005" for move in range(800)]
        frames, start = self.number("frames"), time.monotonic()
        subprocess.run(["xdotool", *" ".join(moves).split()], check=True)
        return (self.number("frames") - frames) / (time.monotonic() - start)

    def cpu_seconds(self) -> float:
        """Of the window and its worker."""
        ticks = 0
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with contextlib.suppress(OSError):
                pid, after_name = stat.parent.name, stat.read_text().rpartition(")")[2].split()
                if str(self.process.pid) in (pid, after_name[1]):
                    ticks += int(after_name[11]) + int(after_name[12])
        return ticks / os.sysconf("SC_CLK_TCK")

    def close(self) -> None:
        self.process.terminate()
        self.process.wait()


def seconds_to_start(tessera: str, report: Path) -> float:
    start = time.monotonic()
    window = Window(tessera, report, [])
    with contextlib.closing(window):
        window.await_a_step()
        return time.monotonic() - start


def seconds_for_an_edit(tessera: str, report: Path) -> float:
    """From a key in a running model's equations until the picture is of the new text."""
    with contextlib.closing(Window(tessera, report, [str(MODEL_FILE), "--backend=cpu"])) as window:
        window.await_a_step()
        subprocess.run(["xdotool", "mousemove", "600", "300", "key", "e"], check=True)
        time.sleep(1)
        lines = MODEL_FILE.read_text().splitlines()
        edited = next(at for at, line in enumerate(lines, 1) if "/dt =" in line)
        left, top, *_ = window.text(f"box.editor.line.{edited}").split()
        clicks = f"mousemove {float(left) + 60:.0f} {float(top) + 5:.0f} click 1 sleep 0.5 key End"
        subprocess.run(["xdotool", *clicks.split(), "type", " + 0.0"], check=True)
        waits = []
        for _ in range(TRIALS):
            time.sleep(1)
            length, start = window.number("pictured text"), time.monotonic()
            subprocess.run(["xdotool", "key", "--delay", "0", "1"], check=True)
            while window.number("pictured text") <= length:
                time.sleep(0.002)
            waits.append(time.monotonic() - start)
        return statistics.median(waits)


def beside(tessera: str, report: Path, model: list[str]) -> dict[str, float]:
    with contextlib.closing(Window(tessera, report, model)) as window:
        window.await_a_step()
        rates: dict[bool, list[float]] = {True: [], False: []}
        for running in [True, False] * TRIALS:
            window.set_running(running)
            rates[running].append(window.frame_rate())
        time.sleep(2)
        before = window.cpu_seconds()
        time.sleep(10)
        paused_share = (window.cpu_seconds() - before) / 10
    return {
        f"{model[0]}_frame_rate_idle": statistics.median(rates[False]),
        f"{model[0]}_frame_rate_stepping": statistics.median(rates[True]),
        f"{model[0]}_share_of_a_core_paused": paused_share,
    }


def measure(tessera: str, report: Path) -> dict[str, float]:
    starts = [seconds_to_start(tessera, report) for _ in range(TRIALS)]
    return {
        "seconds_to_first_step": statistics.median(starts),
        "seconds_from_edit_to_picture": seconds_for_an_edit(tessera, report),
        **beside(tessera, report, SLOW_MODEL),
        **beside(tessera, report, VOLUME),
    }


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        figures = measure(sys.argv[1], Path(folder) / "report")
    print(json.dumps({name: round(figure, 3) for name, figure in figures.items()}))
