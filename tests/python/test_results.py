import os
import pickle
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import tessera
from tessera import InputError


def test_a_sweep_is_the_command_lines(command, backend):
    graph = nx.karate_club_graph()
    nx.write_edgelist(graph, "club.txt", data=False)
    flags = "--vary=p_infect=0.02,0.05 --vary=p_recover=0.1:0.3:2 --replicas=3 --every=5 --steps=10"
    command(
        "sweep", "epidemic", "--set=graph=club.txt", "--set=infected=0", *flags.split(), "--out=cli"
    )
    study = tessera.sweep(
        "epidemic",
        parameters={"graph": graph, "infected": 0},
        vary={"p_infect": np.array([0.02, 0.05]), "p_recover": "0.1:0.3:2"},
        replicas=3,
        every=5,
        steps=10,
        backend=backend,
    )
    assert len(study.runs) == 12 and sorted(os.listdir()) == ["cli", "club.txt"]
    for name in "runs", "summary", "series":
        pd.testing.assert_frame_equal(getattr(study, name), getattr(tessera.open("cli"), name))
        assert list(getattr(study, name)) == list(pd.read_csv(f"cli/{name}.csv"))

    row = study.runs.iloc[-1]
    point = {"graph": graph, "infected": 0, "p_infect": row.p_infect, "p_recover": row.p_recover}
    alone = tessera.Simulation("epidemic", parameters=point, replica=row.replica)
    alone.step(10)
    assert (alone.state_hash, alone.observables["R"]) == (row.state_hash, row.R)


def test_a_sweeps_folder_holds_its_graphs_and_goes_on(command):
    graphs = [nx.path_graph(5), nx.star_graph(7)]
    arguments = {"vary": {"graph": graphs}, "replicas": 2, "steps": 3, "mean_field": "state=S"}
    arguments["parameters"] = {"infected": 0}
    study = tessera.sweep("epidemic", out="study", **arguments)
    assert study.summary["nodes_mean"].tolist() == [5, 8]
    assert [mean.sizes["node"] for mean in study.mean_fields.values()] == [5, 8]
    assert command("sweep", "study/run.toml", "--out=study")["done_before"] == 4
    pd.testing.assert_frame_equal(
        tessera.sweep("epidemic", out="study", **arguments).runs, study.runs
    )
    with pytest.raises(InputError, match="overwrite=True"):
        tessera.sweep("epidemic", out="study", seed=2, **arguments)


def test_failed_runs_warn_unless_all_fail():
    with pytest.warns(tessera.TesseraWarning, match="1 of 2 runs failed"):
        study = tessera.sweep("epidemic", parameters={"nodes": 9}, vary={"infected": [1, 99]})
    assert study.runs["error"].notna().tolist() == [False, True]
    with pytest.raises(InputError, match="2 of 2 runs failed"):
        tessera.sweep("epidemic", parameters={"nodes": 9}, vary={"infected": [98, 99]})
    with pytest.raises(InputError, match="nothing to sweep"):
        tessera.sweep("epidemic")
    with pytest.raises(InputError, match="did you mean 'replicas'"):
        tessera.sweep("epidemic", vary={"p_infect": [0.1]}, replicass=2)
    with pytest.raises(InputError, match="needs every"):
        _ = study.series


@pytest.mark.parametrize("out", [None, "stored"])
def test_fields_have_coordinates_units_and_time(growth, out):
    sizes = {"width": 3, "height": 2}
    results = tessera.run(growth, parameters=sizes, steps=4, frames=2, out=out, backend="cpu")
    u = results.fields["u"]
    assert u.dims == ("step", "y", "x") and u.attrs == {"units": "mol", "description": "Amount"}
    assert u.time.values.tolist() == [0, 0.5, 1]
    assert u.sel(time=0.5, x=1.25, y=0.75) == 4 * 76.25
    assert u.isel(step=[2, 0], x=[2, 1], y=-1).values.tolist() == [[1220, 1212], [76.25, 75.75]]
    assert pickle.loads(pickle.dumps(u)).identical(u.copy(deep=True))
    assert (u == 2.0**u.step * (u.x + 100 * u.y)).all()
    assert results.series["time"].tolist() == [0, 0.25, 0.5, 0.75, 1]


def test_open_fields_outlive_their_replacement(spots):
    spots.save("saved")
    fields, before = tessera.open("saved").fields, spots["v"]
    spots.step(5)
    spots.save("saved", overwrite=True)
    np.testing.assert_array_equal(tessera.open("saved").fields["v"][-1], spots["v"])
    np.testing.assert_array_equal(fields["v"][-1], before)


def test_maps_volumes_and_histograms_have_their_axes():
    Path("map.asc").write_text(
        "ncols 2\nnrows 2\nxllcorner 100\nyllcorner 500\ncellsize 10\n1 0\n0 0\n"
    )
    state = tessera.run("fire", inputs={"state": "map.asc"}, steps=0).fields["state"]
    assert state.sel(x=105, y=515) == 1 and state.sum() == 1
    assert state.attrs["categories"].startswith("empty, tree")

    pores = np.zeros((2, 3, 4))
    pores[:, 1, 2] = 1
    fields = tessera.run("percolation", inputs={"sites": pores}).fields
    assert fields["sites"].dims == ("step", "z", "y", "x")
    assert fields["size_histogram"][-1, :3].values.tolist() == [0, 1, 0]
