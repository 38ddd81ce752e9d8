"""Fits p_infect to an observed epidemic curve, with SciPy."""

import numpy as np
from scipy.optimize import minimize_scalar

import tessera

town = {"nodes": 5000, "mean_degree": 10, "p_infected": 0.02, "p_recover": 0.1}

# Your own counts go here. These come from one outbreak, with p_infect = 0.04.
outbreak = tessera.Simulation("epidemic", parameters=town | {"p_infect": 0.04}, seed=2024)
observed = outbreak.run(40)["I"].to_numpy()


def misfit(p_infect: float) -> float:
    # Each call uses the same random numbers, which keeps the misfit smooth.
    parameters = town | {"p_infect": p_infect}
    study = tessera.sweep("epidemic", parameters=parameters, replicas=8, steps=40, every=1)
    return float(np.sum((study.series["I_mean"] - observed) ** 2))


fit = minimize_scalar(misfit, bounds=(0.005, 0.2), options={"xatol": 2e-4})
print(f"p_infect = {fit.x:.4f}, after {fit.nfev} sweeps")
