"""An alarm races a forest fire through a network of sensors, as Ahmed (2013) proposes.

A sensor that the fire reaches sends one alarm and is destroyed. The others pass the alarm on, over
radio links that often fail.
"""

import networkx as nx
import numpy as np
import pandas as pd

import tessera

SIZE, SENSORS, RADIO_RANGE = 128, 300, 14

places = np.random.default_rng(1).integers(SIZE, size=(SENSORS, 2))
places[0] = 10, 10  # where the fire starts
radio = nx.random_geometric_graph(SENSORS, RADIO_RANGE, pos=dict(enumerate(places)))
forest = {"size": SIZE, "density": 0.75, "boundary": "closed", "ignite": places[0]}
relay = "idle -> alarm by hit p_infect; idle -> alarm by alarm p_infect; hit -> destroyed 1"


def race(p_link: float) -> dict[str, float]:
    fire = tessera.Simulation("fire", parameters=forest)
    links = {"graph": radio, "transitions": relay, "p_infect": p_link, "infected": [0]}
    sensors = tessera.Simulation("epidemic", parameters=links)
    burning = fire.fields["state"].categories.index("fire")
    alarm, hit = map(sensors.fields["state"].categories.index, ["alarm", "hit"])

    warned_at, reached_at = np.full((2, SENSORS), np.inf)
    while not fire.finished:
        state = sensors["state"]
        warned_at[(state == alarm) & np.isinf(warned_at)] = fire.steps
        reached = fire["state"][places[:, 1], places[:, 0]] == burning
        reached_at[reached] = fire.steps
        sensors["state"] = np.where(reached, hit, state)
        fire.step()
        sensors.step()

    lost = np.isfinite(reached_at)
    lead = np.maximum(reached_at[lost] - warned_at[lost], 0)
    return {"destroyed": lost.sum(), "warned_first": np.mean(lead > 0), "mean_lead": lead.mean()}


races = pd.DataFrame({p_link: race(p_link) for p_link in [0, 0.005, 0.02, 0.1, 1]}).T
print(races.rename_axis("p_link").round(2))
