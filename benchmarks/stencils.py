"""One step of each stencil model on a periodic grid, for NumPy or JAX: `xp` is either."""

from collections.abc import Callable
from typing import Any

import numpy as np

Array = Any
State = tuple[Array, ...]
Stage = Callable[[Array], Array]

LENIA_RADIUS = 13
# The nine velocities of D2Q9, each with its weight.
LINKS = [(x, y, 4 / 9 / 4 ** (x * x + y * y)) for y in (-1, 0, 1) for x in (-1, 0, 1)]


def laplacian(xp: Any, grid: Array) -> Array:
    return sum([xp.roll(grid, shift, axis) for axis in (0, 1) for shift in (1, -1)]) - 4 * grid


def gray_scott(xp: Any, u: Array, v: Array) -> State:
    reaction = u * v * v
    return (
        u + 0.16 * laplacian(xp, u) - reaction + 0.035 * (1 - u),
        v + 0.08 * laplacian(xp, v) + reaction - 0.095 * v,
    )


def sum6(xp: Any, grid: Array) -> Array:
    return sum(xp.roll(grid, shift, axis) for axis in range(3) for shift in (1, -1))


def heat_3d(xp: Any, t: Array) -> State:
    return (0.25 * t + 0.125 * sum6(xp, t),)


def react_3d(u: Array, v: Array, around_u: Array, around_v: Array) -> State:
    """Gray-Scott, given the sums of six neighbours, with the centre's terms collected."""
    return 0.1 * around_u + u * (0.365 - v * v) + 0.035, 0.05 * around_v + v * (0.605 + u * v)


def gray_scott_3d(xp: Any, u: Array, v: Array) -> State:
    return react_3d(u, v, sum6(xp, u), sum6(xp, v))


def cahn_hilliard(xp: Any, c: Array, stored: Stage = lambda stage: stage) -> State:
    """`stored` marks a stage that a compiler should keep, not compute again for each neighbour."""
    return (c + 0.01 * laplacian(xp, stored(c * c * c - c - laplacian(xp, c))),)


def ginzburg_landau(xp: Any, a: Array, stored: Stage) -> State:
    """The classical Runge-Kutta step."""

    def rate(z: Array) -> Array:
        return stored(z + (1 + 0.5j) * laplacian(xp, z) - (1 - 1.5j) * (z.real**2 + z.imag**2) * z)

    dt = 0.05
    first = rate(a)
    second = rate(a + dt / 2 * first)
    third = rate(a + dt / 2 * second)
    return (a + dt / 6 * (first + 2 * (second + third) + rate(a + dt * third)),)


def lattice_boltzmann(xp: Any, *populations: Array) -> State:
    """Streams, then collides by BGK."""
    arrived = [
        (xp.roll(f, (y, x), (0, 1)), x, y, weight)
        for f, (x, y, weight) in zip(populations, LINKS, strict=True)
    ]
    density = sum(f for f, _, _, _ in arrived)
    ux = sum(x * f for f, x, _, _ in arrived if x) / density
    uy = sum(y * f for f, _, y, _ in arrived if y) / density
    at_rest = 1 - 1.5 * (ux * ux + uy * uy)

    def equilibrium(along: Array, weight: float) -> Array:
        return weight * density * (at_rest + along * (3 + 4.5 * along))

    return tuple(f + 1.2 * (equilibrium(x * ux + y * uy, w) - f) for f, x, y, w in arrived)


def lenia_weights() -> Array:
    """A smooth ring that sums to 1, in a square of 27 cells."""
    offsets = np.arange(-LENIA_RADIUS, LENIA_RADIUS + 1) / LENIA_RADIUS
    distance = np.hypot(offsets[:, None], offsets).clip(1e-9, 1 - 1e-9)
    ring = np.exp(4 - 1 / (distance * (1 - distance)))
    return (ring / ring.sum()).astype(np.float32)


def lenia_spectrum(side: int) -> Array:
    padded = np.pad(lenia_weights(), (0, side - 2 * LENIA_RADIUS - 1))
    return np.fft.rfft2(np.roll(padded, -LENIA_RADIUS, (0, 1))).astype(np.complex64)


def lenia(xp: Any, a: Array, spectrum: Array) -> State:
    excess = (xp.fft.irfft2(xp.fft.rfft2(a) * spectrum) - 0.15) / 0.017
    return (xp.clip(a + 0.1 * (2 * xp.exp(-excess * excess / 2) - 1), 0, 1),)
