#!/usr/bin/env python3
"""Times the models on one thread in NumPy, SciPy, graph-tool and plain C++.

Usage: cpu_peers.py [MODEL...]. The workloads are those of `tessera bench`.
On Debian it needs python3-scipy and python3-graph-tool, with /usr/bin/python3.
"""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from scipy import ndimage
from timing import report, run_chosen

random = np.random.default_rng(1)


def fire() -> None:
    side, steps = 4096, 8
    draw = random.random((side, side), dtype=np.float32)
    start = (draw < 0.62).astype(np.uint8) + (draw < 1e-4)

    def run() -> None:
        grid = start
        for _ in range(steps):
            burning = grid == 2
            lit = np.roll(burning, 1, 0) | np.roll(burning, -1, 0)
            lit |= np.roll(burning, 1, 1) | np.roll(burning, -1, 1)
            grid = np.where((grid >= 2) | ((grid == 1) & lit), (grid + 1) & 3, grid)

    report("fire", "numpy", side**2 * steps, run)


def laser() -> None:
    side, steps = 400, 500
    source = Path(__file__).with_name("plain_laser.cpp")
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "plain_laser"
        subprocess.run(["c++", "-std=c++20", "-O3", source, "-o", program], check=True)
        command = [str(program), str(steps)]
        report("laser", "plain C++", side**2 * steps, lambda: subprocess.check_output(command))


def percolation() -> None:
    side = 2048

    def run() -> None:
        ndimage.label(random.random((side, side), dtype=np.float32) < 0.592746)

    report("percolation", "numpy + scipy", side**2, run)


def cubic_percolation() -> None:
    """To the peer's advantage: the sample is drawn beforehand, and no cluster is measured."""
    side = 256
    sites = random.random((side, side, side), dtype=np.float32) < 0.3116077
    report("percolation-cubic", "scipy label", side**3, lambda: ndimage.label(sites))


def epidemic() -> None:
    import graph_tool
    from graph_tool.dynamics import SIRState

    graph_tool.openmp_set_num_threads(1)
    nodes, steps = 1_000_000, 200
    graph = graph_tool.Graph(directed=False)
    graph.add_vertex(nodes)
    graph.add_edge_list(random.integers(0, nodes, (5 * nodes, 2)))

    def run() -> None:
        infected = graph.new_vertex_property("int32_t", random.random(nodes) < 0.01)
        SIRState(graph, beta=0.05, gamma=0.1, s=infected).iterate_sync(niter=steps)

    report("epidemic", "graph-tool", nodes * steps, run)


if __name__ == "__main__":
    run_chosen(
        {
            "fire": fire,
            "laser": laser,
            "percolation": percolation,
            "percolation-cubic": cubic_percolation,
            "epidemic": epidemic,
        }
    )
