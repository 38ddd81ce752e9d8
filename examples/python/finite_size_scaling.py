"""Finds the threshold p_c and the exponent nu of site percolation, by finite-size scaling."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import curve_fit
from scipy.special import expit

import tessera

Array = NDArray[np.float64]

runs = tessera.sweep(
    "percolation",
    parameters={"boundary": "periodic", "samples": 4000},
    vary={"size": [16, 32, 64], "p": "0.575:0.61:6"},
    steps=1,
).runs


def wrapping(point: Array, p_c: float, nu: float, *shape: float) -> Array:
    """At every size, the chance of wrapping is one function of (p - p_c) L^(1 / nu)."""
    size, p = point
    return expit(np.polyval(shape, (p - p_c) * size ** (1 / nu)))


points = runs[["size", "p"]].to_numpy().T
guess = [0.6, 1, 0, 1, 0]
(p_c, nu, *_), _ = curve_fit(wrapping, points, runs["r_avg"], guess, runs["r_avg_stderr"])
print(f"p_c = {p_c:.4f} (known: 0.5927), nu = {nu:.2f} (exact: 4/3)")
