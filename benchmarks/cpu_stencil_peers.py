#!/usr/bin/env python3
"""Times stencil models on one thread in pystencils, Devito, plain C++ and NumPy.

Usage: cpu_stencil_peers.py [MODEL...]. Each is checked by NumPy. Gray-Scott needs pystencils 2 and
py-cpuinfo, and Devito in three dimensions.
"""

import ctypes
import functools
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import stencils
from stencils import Array
from timing import report, run_chosen

SMALL = 512
random = np.random.default_rng(1)


def noise(side: int, low: float, high: float) -> Array:
    return random.uniform(low, high, (side, side)).astype(np.float32)


@functools.cache
def plain_loops() -> ctypes.CDLL:
    """To the peers' advantage, compiled for this processor and free to reorder their sums."""
    source = Path(__file__).with_name("plain_stencils.cpp")
    flags = ["-std=c++20", "-O3", "-march=native", "-ffast-math", "-shared", "-fPIC"]
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder) / "plain_stencils.so"
        subprocess.run(["c++", *flags, source, "-o", library], check=True)
        return ctypes.CDLL(str(library))


def gray_scott() -> None:
    """Vector intrinsics on aligned rows, with streaming stores."""
    import pystencils
    from pystencils.alignedarray import aligned_zeros

    side, steps = 4096, 20
    names = ("u", "v", "next_u", "next_v")
    grids = [aligned_zeros((side + 2,) * 2, 64, np.float32, byte_offset=4) for _ in names]
    u, v, next_u, next_v = map(pystencils.Field.create_from_numpy_array, names, grids)
    around_u, around_v = (f[-1, 0] + f[1, 0] + f[0, -1] + f[0, 1] for f in (u, v))
    # The centre's terms are collected, which saves operations.
    equations = {
        next_u.center: 0.16 * around_u + u.center * (0.325 - v.center * v.center) + 0.035,
        next_v.center: 0.08 * around_v + v.center * (0.585 + u.center * v.center),
    }
    config = pystencils.CreateKernelConfig(
        target=pystencils.Target.CurrentCPU, default_dtype="float32"
    )
    for option in ("enable", "assume_aligned", "assume_inner_stride_one", "use_nontemporal_stores"):
        setattr(config.cpu.vectorize, option, True)
    assignments = [pystencils.Assignment(*equation) for equation in equations.items()]
    kernel = pystencils.create_kernel(assignments, config).compile()

    def advance(count: int) -> None:
        for _ in range(count):
            for grid in (*grids[:2], *(grid.T for grid in grids[:2])):
                grid[0], grid[-1] = grid[-2], grid[1]
            kernel(**dict(zip(names, grids, strict=True)))
            grids[:] = grids[2:] + grids[:2]

    start = (noise(side, 0.2, 0.4), noise(side, 0.2, 0.4))
    grids[0][1:-1, 1:-1], grids[1][1:-1, 1:-1] = start
    advance(1)
    for grid, expected in zip(grids, stencils.gray_scott(np, *start), strict=False):
        np.testing.assert_allclose(grid[1:-1, 1:-1], expected, atol=1e-5)
    report("gray-scott", "pystencils", side**2 * steps, lambda: advance(steps))


def gray_scott_3d() -> None:
    """With Devito's best passes, and the blocks that its most thorough search finds."""
    import devito

    side, steps = 256, 20
    devito.configuration["log-level"] = "ERROR"
    grid = devito.Grid(shape=(side,) * 3, dtype=np.float32)
    fields = [devito.TimeFunction(name=name, grid=grid, space_order=1) for name in "uv"]

    def moved(field: Array, axis: Array, place: Array) -> Array:
        places = (place if each is axis else each for each in grid.dimensions)
        return field[(grid.stepping_dim, *places)]

    seams = [
        devito.Eq(moved(field, axis, outside), moved(field, axis, inside))
        for axis in grid.dimensions
        for field in fields
        for outside, inside in ((-1, side - 1), (side, 0))
    ]
    around = [
        sum(moved(field, axis, axis + way) for axis in grid.dimensions for way in (-1, 1))
        for field in fields
    ]
    results = stencils.react_3d(fields[0], fields[1], around[0], around[1])
    step = [devito.Eq(field.forward, result) for field, result in zip(fields, results, strict=True)]
    operator = devito.Operator(seams + step, opt="advanced")

    start = random.uniform(0.2, 0.4, (2, side, side, side)).astype(np.float32)
    fields[0].data[0], fields[1].data[0] = start
    operator.apply(time_m=0, time_M=0)
    for field, expected in zip(fields, stencils.gray_scott_3d(np, *start), strict=True):
        np.testing.assert_allclose(np.asarray(field.data[1]), expected, atol=1e-5)
    operator.apply(time_m=0, time_M=9, autotune=("aggressive", "preemptive"))
    blocks = operator._state["autotuning"][-1].get("tuned", {})
    advance = functools.partial(operator.apply, time_m=0, time_M=steps - 1, **blocks)
    report("gray-scott-3d", "Devito", side**3 * steps, advance)


def cahn_hilliard() -> None:
    steps = 1000
    grid = noise(SMALL, -0.1, 0.1)
    advance = functools.partial(plain_loops().cahn_hilliard, grid.ctypes, SMALL)
    (expected,) = stencils.cahn_hilliard(np, grid)
    advance(1)
    np.testing.assert_allclose(grid, expected, atol=1e-5)
    report("cahn-hilliard", "plain C++", SMALL**2 * steps, lambda: advance(steps))


def lenia() -> None:
    steps = 10
    start = noise(SMALL, 0, 0.3)
    weights, spectrum = stencils.lenia_weights(), stencils.lenia_spectrum(SMALL)

    def by_loop(count: int) -> Array:
        grid = start.copy()
        plain_loops().lenia(grid.ctypes, SMALL, count, weights.ctypes)
        return grid

    def by_fft(count: int) -> Array:
        grid = start
        for _ in range(count):
            (grid,) = stencils.lenia(np, grid, spectrum)
        return grid

    report("lenia", "numpy FFT", SMALL**2 * steps, lambda: by_fft(steps))
    np.testing.assert_allclose(by_loop(1), by_fft(1), atol=1e-4)
    report("lenia", "plain C++", SMALL**2 * steps, lambda: by_loop(steps))


if __name__ == "__main__":
    peers = (gray_scott, gray_scott_3d, cahn_hilliard, lenia)
    run_chosen({peer.__name__.replace("_", "-"): peer for peer in peers})
