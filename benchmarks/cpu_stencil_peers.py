#!/usr/bin/env python3
"""Times stencil models on one thread in pystencils, plain C++ and NumPy, each checked by NumPy.

Usage: cpu_stencil_peers.py [MODEL...]. Gray-Scott needs pystencils 2 and py-cpuinfo.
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
    run_chosen({"gray-scott": gray_scott, "cahn-hilliard": cahn_hilliard, "lenia": lenia})
