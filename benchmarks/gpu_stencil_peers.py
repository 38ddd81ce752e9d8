#!/usr/bin/env python3
"""Times ordinary runs of Gray-Scott in JAX and as a plain CUDA kernel, and other stencils in JAX.

Usage: gpu_stencil_peers.py [NAME...]. Rates count whole time steps.
"""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cupy
import jax
import jax.numpy as jnp
import numpy as np
import stencils
from stencils import Array, State
from timing import report, run_chosen

LARGE = 8192
stored = jax.lax.optimization_barrier
random = np.random.default_rng(1)


def noise(side: int, low: float, high: float, dtype: type = np.float32) -> Array:
    """A small random tile, repeated, since drawing a large grid takes longer than timing it."""
    tile: Array = random.uniform(low, high, (256, 256)).astype(dtype)
    return jnp.tile(tile, (side // 256, side // 256))


def time_in_jax(
    name: str,
    step: Callable[..., State],
    start: State,
    steps: int = 24,
    unroll: int = 2,
    observe: Callable[..., State] = lambda *_: (),
) -> None:
    def advance(state: State, _: None) -> tuple[State, State]:
        state = step(jnp, *state)
        return state, observe(*state)

    loop = jax.jit(lambda first: jax.lax.scan(advance, first, length=steps, unroll=unroll))
    report(name, "jax", start[0].size * steps, lambda: jax.block_until_ready(loop(start)))
    assert np.isfinite(loop(start)[0][0][:2]).all(), f"{name} has diverged"


def gray_scott_totals(u: Array, v: Array) -> State:
    return u.mean(), v.mean(), v.min(), v.max()


def time_plain_kernel(name: str, start: State, steps: int, totals: bool) -> None:
    """A launch for each step, replayed from a CUDA graph."""
    side = len(start[0])
    source = Path(__file__).with_name("plain_gray_scott.cuh").read_text()
    kernel = cupy.RawKernel(source, "step_with_totals" if totals else "step")
    kernel.compile()
    grids = [cupy.stack([cupy.from_dlpack(field) for field in start]) for _ in range(2)]
    series = cupy.zeros((steps, 4), cupy.float32)
    cupy.cuda.Device().synchronize()

    def launch(step: int) -> None:
        arguments = (grids[step % 2], grids[1 - step % 2], np.int32(side), series[step])
        kernel((side // 64, side // (16 if totals else 4)), (64, 4), arguments)

    with cupy.cuda.Stream(non_blocking=True) as stream:
        launch(0)
        stream.synchronize()
        expected = jax.jit(partial(stencils.gray_scott, jnp))(*start)[1][:8]
        np.testing.assert_allclose(grids[1][1, :8].get(), expected, atol=1e-5)
        stream.begin_capture()
        for step in range(steps):
            launch(step)
        graph = stream.end_capture()
        report(name, "plain CUDA", side**2 * steps, lambda: (graph.launch(), stream.synchronize()))


def gray_scott(name: str, side: int, totals: bool) -> None:
    start = (noise(side, 0, 0.3), noise(side, 0, 0.3))
    steps = 800 if side <= 1024 else 96
    observe = gray_scott_totals if totals else lambda *_: ()
    time_in_jax(name, stencils.gray_scott, start, steps, 8, observe)
    time_plain_kernel(name, start, steps, totals)


def gray_scott_double(name: str) -> None:
    with jax.enable_x64(True):
        start = tuple(noise(LARGE, 0, 0.3, np.float64) for _ in "uv")
        time_in_jax(name, stencils.gray_scott, start)


def cahn_hilliard(name: str) -> None:
    step = partial(stencils.cahn_hilliard, stored=stored)
    time_in_jax(name, step, (noise(LARGE, -0.1, 0.1),), 48)


def ginzburg_landau(name: str) -> None:
    start = jax.lax.complex(noise(LARGE, 0, 0.1), noise(LARGE, 0, 0.1))
    time_in_jax(name, partial(stencils.ginzburg_landau, stored=stored), (start,))


def lattice_boltzmann(name: str) -> None:
    start = tuple(noise(LARGE, weight, 1.01 * weight) for _, _, weight in stencils.LINKS)
    time_in_jax(name, stencils.lattice_boltzmann, start)


def lenia(name: str) -> None:
    side = 2048
    step = partial(stencils.lenia, spectrum=jnp.asarray(stencils.lenia_spectrum(side)))
    time_in_jax(name, step, (noise(side, 0, 0.3),), 96)


def volume(name: str, step: Callable[..., State], side: int, fields: int) -> None:
    start = tuple(jnp.tile(noise(side, 0.2, 0.4), (side, 1, 1)) for _ in range(fields))
    time_in_jax(name, step, start, 12)


WORKLOADS: dict[str, Callable[[str], None]] = {
    **{f"gray-scott-{n}": partial(gray_scott, side=n, totals=False) for n in (256, 512, 1024)},
    **{f"totals-{n}": partial(gray_scott, side=n, totals=True) for n in (512, 4096, 8192)},
    "cahn-hilliard": cahn_hilliard,
    "ginzburg-landau": ginzburg_landau,
    "double": gray_scott_double,
    "lattice-boltzmann": lattice_boltzmann,
    "lenia": lenia,
    "heat-3d": partial(volume, step=stencils.heat_3d, side=1024, fields=1),
    "gray-scott-3d": partial(volume, step=stencils.gray_scott_3d, side=512, fields=2),
}

if __name__ == "__main__":
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    run_chosen({name: partial(workload, name) for name, workload in WORKLOADS.items()})
