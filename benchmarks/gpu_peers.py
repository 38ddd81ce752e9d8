#!/usr/bin/env python3
"""Times the models as a researcher would write them in JAX, PyTorch and CuPy.

Usage: gpu_peers.py [MODEL...]. The workloads are those of `tessera bench`.
"""

import functools
import os
from collections.abc import Callable
from typing import Any

import cupy
import jax
import jax.numpy as jnp
import stencils
import torch
from cupyx.scipy import ndimage
from stencils import Array, State
from timing import report, run_chosen

SIDE = 16384
STEPS = 64


def report_synchronised(model: str, peer: str, updates: float, run: Callable[[], object]) -> None:
    report(model, peer, updates, lambda: (run(), torch.cuda.synchronize()))
    torch.cuda.empty_cache()


def time_lattice(
    model: str, state: State, in_torch: Callable[..., State], in_jax: Callable[..., State]
) -> None:
    """`in_jax` is also given the step's number, for its random key."""
    compiled = torch.compile(in_torch)

    def run_torch() -> None:
        now = state
        for _ in range(STEPS):
            now = compiled(*now)

    report_synchronised(model, "torch.compile", SIDE**2 * STEPS, run_torch)
    start = tuple(jnp.from_dlpack(array) for array in state)
    loop = jax.jit(
        lambda first: jax.lax.fori_loop(0, STEPS, lambda i, now: in_jax(i, *now), first, unroll=2)
    )
    report(model, "jax", SIDE**2 * STEPS, lambda: jax.block_until_ready(loop(start)))


def around(xp: Any, grid: Array) -> list[Array]:
    return [xp.roll(grid, shift, axis) for axis in (0, 1) for shift in (1, -1)]


def gray_scott() -> None:
    step = stencils.gray_scott
    state = tuple(torch.rand(2, SIDE, SIDE, device="cuda") * 0.5)
    time_lattice("gray-scott", state, lambda *s: step(torch, *s), lambda _, *s: step(jnp, *s))


def fire() -> None:
    def step(xp: Any, grid: Array) -> State:
        north, south, west, east = around(xp, grid)
        lit = (north == 2) | (south == 2) | (west == 2) | (east == 2)
        return (xp.where((grid >= 2) | ((grid == 1) & lit), (grid + 1) & 3, grid),)

    draw = torch.rand(SIDE, SIDE, device="cuda")
    state = ((draw < 0.62).to(torch.uint8) + (draw < 1e-4),)
    time_lattice("fire", state, lambda *s: step(torch, *s), lambda _, *s: step(jnp, *s))


def laser() -> None:
    """To the peers' advantage: one photon for each age, one draw a cell, and no totals."""

    def step(xp: Any, photons: Array, draw: Array, electron: Array, births: Array) -> State:
        column = photons + xp.roll(photons, 1, 0) + xp.roll(photons, -1, 0)
        emits = (electron > 0) & (column + xp.roll(column, 1, 1) + xp.roll(column, -1, 1) > 1)
        electron = xp.where(emits, 0, electron)
        electron = xp.where(electron > 0, electron - 1, xp.where(draw < 0.0125, 180, electron))
        return electron, ((births << 1) | emits | (draw > 0.9999)) & 1023

    def in_torch(electron: Array, births: Array) -> State:
        photons = sum((births >> age) & 1 for age in range(10))
        return step(torch, photons, torch.rand(births.shape, device="cuda"), electron, births)

    key = jax.random.key(1)

    def in_jax(index: Array, electron: Array, births: Array) -> State:
        draw = jax.random.uniform(jax.random.fold_in(key, index), births.shape)
        return step(jnp, jax.lax.population_count(births), draw, electron, births)

    state = (
        torch.randint(0, 180, (SIDE, SIDE), dtype=torch.uint8, device="cuda"),
        (torch.rand(SIDE, SIDE, device="cuda") < 0.05).to(torch.int16),
    )
    time_lattice("laser", state, in_torch, in_jax)


def percolation() -> None:
    """Samples are stacked, with an empty row between them, and labelled in one call."""
    side, samples = 1024, 128

    def run() -> None:
        sites = cupy.random.random((samples, side + 1, side), dtype=cupy.float32) < 0.592746
        sites[:, side] = False
        stacked, clusters = ndimage.label(sites.reshape(-1, side))
        labels = stacked.reshape(samples, side + 1, side)[:, :side]
        for grid in (labels, labels.swapaxes(1, 2)):
            touches = cupy.zeros(clusters + 1, bool)
            touches[grid[:, 0]] = True
            touches[0] = False
            float(touches[grid[:, -1]].any(axis=1).mean())

    report_synchronised("percolation", "cupy", side**2 * samples, run)


def cubic_percolation() -> None:
    """To the peer's advantage: samples are drawn beforehand, and no cluster is measured.

    They are labelled singly, and stacked with an empty plane between them.
    """
    side = 256
    for samples in (1, 8):
        sites = cupy.random.random((samples, side + 1, side, side), dtype=cupy.float32) < 0.3116077
        sites[:, side] = False
        label = functools.partial(ndimage.label, sites.reshape(-1, side, side))
        report_synchronised(
            "percolation-cubic", f"cupy label, {samples} at once", side**3 * samples, label
        )


def epidemic() -> None:
    nodes, steps = 10_000_000, 200
    ends = torch.randint(0, nodes, (2, 5 * nodes), device="cuda")
    arcs = torch.cat([ends, ends.flip(0)], dim=1)
    ones = torch.ones(arcs.shape[1], device="cuda")
    wide = torch.sparse_coo_tensor(arcs, ones, (nodes, nodes)).coalesce().to_sparse_csr()
    contacts = torch.sparse_csr_tensor(
        wide.crow_indices().int(), wide.col_indices().int(), wide.values(), wide.shape
    )

    @torch.compile
    def update(state: Array, exposure: Array) -> State:
        chance = torch.where(state == 0, 1 - 0.95**exposure, torch.where(state == 1, 0.1, 0.0))
        state = state + (torch.rand_like(exposure) < chance)
        return state, (state == 1).float()

    def run() -> None:
        infected = (torch.rand(nodes, device="cuda") < 0.01).float()
        state = infected.to(torch.uint8)
        for _ in range(steps):
            state, infected = update(state, contacts @ infected)

    report_synchronised("epidemic", "torch + cuSPARSE", nodes * steps, run)


if __name__ == "__main__":
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    run_chosen(
        {
            "gray-scott": gray_scott,
            "fire": fire,
            "laser": laser,
            "percolation": percolation,
            "percolation-cubic": cubic_percolation,
            "epidemic": epidemic,
        }
    )
