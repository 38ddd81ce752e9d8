from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import tessera
from tessera import Simulation

TOWN = {"nodes": 800, "p_infect": 0.05, "p_infected": 0.02}
LOCKDOWN = {"when": "I > 100", "delay": 3, "set": {"p_infect": 0.002}}


def test_a_trigger_acts_as_a_loop_of_ones_own_also_in_a_twin():
    by_hand = Simulation("epidemic", parameters=TOWN)
    while by_hand.observables["I"] <= 100:
        by_hand.step()
    fired = by_hand.steps
    by_hand.step(3)
    by_hand.set(p_infect=0.002)
    by_hand.step(10_000)

    sim = Simulation("epidemic", parameters=TOWN, change=LOCKDOWN, steps="until-finished")
    for _ in range(fired + 5):
        sim.step()
        sim = sim.copy()
    sim.run()
    assert sim.finished and sim.state_hash == by_hand.state_hash


def test_scenarios_quantiles_and_kept_series(command):
    table = pd.DataFrame({"scenario": ["007", "a, b"], "mean_degree": [None, 14]})
    study = tessera.sweep(
        "epidemic",
        parameters=TOWN,
        change=[LOCKDOWN],
        scenarios=table,
        replicas=5,
        steps=20,
        quantiles=(5, 50),
        keep_series=True,
    )
    assert study.summary["scenario"].tolist() == ["007", "a, b"]
    infected = study.run_series.groupby(["scenario", "step"])["I"]
    np.testing.assert_allclose(study.series["I_q5"], infected.quantile(0.05))

    table.to_csv("table.csv", index=False)
    Path("study.toml").write_text(
        'model = "epidemic"\nparameters = { nodes = 800, p_infect = 0.05, p_infected = 0.02 }\n'
        '[[change]]\nwhen = "I > 100"\ndelay = 3\nset = { p_infect = 0.002 }\n'
    )
    command("sweep", "study.toml", "--scenarios=table.csv", "--replicas=5", "--steps=20", "--out=a")
    pd.testing.assert_frame_equal(study.runs, tessera.open("a").runs)
    from_files = tessera.sweep("study.toml", scenarios="table.csv", replicas=5, steps=20)
    pd.testing.assert_frame_equal(study.runs, from_files.runs)


def test_scenarios_hold_arrays_and_are_pooled_by_weight():
    left, right = [[1, 0]], [[0, 1]]
    rows = [{"input.state": left, "weight": 1}, {"inputs": {"state": right}, "weight": 3}]
    study = tessera.sweep("fire", scenarios=rows, steps=0, mean_field="state=tree", pool=True)
    assert study.mean_fields["state_tree"].values.tolist() == [[0.25, 0.75]]


def test_changes_come_from_a_data_frame(growth):
    record = pd.DataFrame({"step": [1, 2], "r": [8, 0]})
    sim = Simulation(growth, inputs={"u": [[1]]}, change={"table": record}, backend="cpu")
    sim.step(1)
    sim = sim.copy()
    sim.step(5)
    assert sim["u"].item() == 2 * 3


def test_nodes_attributes_come_from_a_data_frame():
    people = pd.DataFrame({"susceptibility": [0]}, pd.Index(["c"], name="id"))
    chain = {"graph": nx.path_graph("abcd"), "infected": "a", "p_infect": 1, "attributes": people}
    sim = Simulation("epidemic", parameters=chain)
    sim.step(9)
    assert sim["infected_at"].tolist() == [0, 1, -1, -1]


def test_traps_get_warnings():
    with pytest.warns(tessera.TesseraWarning, match='cut off.*steps="until-finished"'):
        Simulation("epidemic", parameters=TOWN | {"p_recover": 0.001}).run()
    with pytest.warns(tessera.TesseraWarning, match="p_wane"):
        Simulation("epidemic", parameters=TOWN | {"p_wane": 0.5})
