"""Vaccinates a tenth of a scale-free network: the best-connected nodes, or random ones."""

import networkx as nx
import numpy as np
import pandas as pd

import tessera

graph = nx.barabasi_albert_graph(2000, 3, seed=1)
doses = len(graph) // 10
hubs = sorted(graph, key=graph.degree, reverse=True)[:doses]

rows = []
for replica in range(10):
    anyone = np.random.default_rng(replica).choice(graph.nodes, doses, replace=False).tolist()
    for name, vaccinated in {"nobody": [], "random": anyone, "hubs": hubs}.items():
        parameters = {"graph": graph, "p_infect": 0.04, "p_infected": 0.01}
        sim = tessera.Simulation("epidemic", parameters=parameters, replica=replica)
        sim["state"] = dict.fromkeys(vaccinated, sim.fields["state"].categories.index("R"))
        sim.step(10_000)  # it stops when the outbreak is over
        rows.append({"vaccinated": name, "infected": np.mean(sim["infected_at"] >= 0)})

shares = pd.DataFrame(rows).groupby("vaccinated", sort=False)["infected"].agg(["mean", "sem"])
print(shares.round(3))
