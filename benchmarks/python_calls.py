"""What the Python package costs: its import, making a 64 x 64 run, and step(1) beyond the step.

Usage: python benchmarks/python_calls.py [cpu|cuda]
"""

import json
import statistics
import subprocess
import sys
import timeit
from collections.abc import Callable

import tessera

IMPORT = "import time; t = time.perf_counter(); import tessera; print(time.perf_counter() - t)"


def seconds(work: Callable[[], object], calls: int) -> float:
    """Of one call: the median of five timings after a warm-up."""
    return statistics.median(timeit.repeat(work, number=calls, repeat=6)[1:]) / calls


def main() -> None:
    backend = sys.argv[1] if len(sys.argv) > 1 else "cpu"

    def make() -> tessera.Simulation:
        return tessera.Simulation("gray-scott", parameters={"size": 64}, backend=backend)

    imports = [float(subprocess.check_output([sys.executable, "-c", IMPORT])) for _ in range(6)]
    simulation = make()
    alone = seconds(simulation.step, 2000)
    among_many = seconds(lambda: simulation.step(2000), 1) / 2000
    figures = {
        "import_s": statistics.median(imports[1:]),
        "make_64_ms": 1e3 * seconds(make, 20),
        "step_1_us": 1e6 * alone,
        "step_1_overhead_us": 1e6 * (alone - among_many),
    }
    print(json.dumps({name: round(value, 3) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
