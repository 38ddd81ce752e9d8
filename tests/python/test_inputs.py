import os
import shutil
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import tessera
from tessera import InputError, Simulation


def outbreak(graph, **parameters):
    sim = Simulation("epidemic", parameters={"graph": graph, "infected": [0, 1], **parameters})
    sim.step(8)
    return sim


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
def test_a_graph_gives_the_same_run_in_every_form(directed, weighted, command):
    graph = nx.gnm_random_graph(60, 400, seed=1, directed=directed)
    for index, (_, _, edge) in enumerate(graph.edges(data=True)):
        edge["weight"] = 0.1 + index % 7 / 3
    nx.write_weighted_edgelist(graph, "edges.txt")
    flags = [f"--set=directed={directed}", f"--set=weighted={weighted}", "--set=infected=0,1"]
    expected = command("run", "epidemic", "--set=graph=edges.txt", "--steps=8", *flags)
    edges = nx.to_pandas_edgelist(graph)
    matrix = nx.to_scipy_sparse_array(graph)
    for form in [
        graph,
        "edges.txt",
        matrix,
        scipy.sparse.coo_matrix(matrix),
        edges.sample(frac=1, random_state=1)[["weight", "target", "source"]].assign(note="x"),
        edges.set_axis(["pilot", "wingman", "Weight"], axis=1).astype(float),
    ]:
        sim = outbreak(form, directed=directed, weighted=weighted)
        assert sim.state_hash == expected["state_hash"]


def test_nodes_keep_their_names():
    names = ["Zoë", "Lee, Ann", "a<b>&'c'", "007", "#1", "nan", "=A1"]
    path = nx.path_graph(names)
    for graph in path, nx.to_pandas_edgelist(path):
        certain = {"p_infect": 1, "p_recover": 1}
        sim = Simulation(
            "epidemic", parameters={"graph": graph, "infected": ["Lee, Ann"]} | certain
        )
        sim.step(20)
        distances = nx.shortest_path_length(path, "Lee, Ann")
        assert dict(zip(sim.nodes, sim["infected_at"], strict=True)) == distances
    sim.save("saved")
    results = tessera.open("saved")
    assert results.nodes["infected_at"].to_dict() == distances
    assert results.fields["infected_at"].sel(node="007").item() == 2


@pytest.mark.parametrize("nodes", [[10, 9, -1, 200], ["b", "B", "é", "10", "9"]])
def test_values_by_id_reach_their_nodes(nodes):
    graph = nx.empty_graph(nodes)
    states = pd.Series(np.arange(len(nodes)) % 3, nodes)
    sim = Simulation("epidemic", parameters={"graph": graph}, inputs={"state": states})
    assert sim["state"].tolist() == states[sim.nodes].tolist()
    sim["state"] = {nodes[0]: 2}
    states[nodes[0]] = 2
    assert sim["state"].tolist() == states[sim.nodes].tolist()
    with pytest.raises(InputError, match="no node '77'"):
        sim["state"] = {77: 1}
    with pytest.raises(InputError, match="no node '77'"):
        wrong = states.rename({nodes[0]: 77})
        Simulation("epidemic", parameters={"graph": graph}, inputs={"state": wrong})


def test_directions_are_not_dropped_in_silence():
    with pytest.warns(tessera.TesseraWarning, match="directed"):
        outbreak(nx.path_graph(4, nx.DiGraph))


def test_arrays_of_any_layout_start_a_field():
    values = np.arange(12).reshape(3, 4)
    for form in (
        values.tolist(),
        np.asfortranarray(values),
        values.astype(">f2"),
        pd.DataFrame(values),
    ):
        np.testing.assert_array_equal(Simulation("gray-scott", inputs={"v": form})["v"], values)
    placed = {"v": {"file": values, "place": (2, 1), "surround": 0.5}}
    sim = Simulation("gray-scott", parameters={"size": 8}, inputs=placed)
    np.testing.assert_array_equal(
        sim["v"], np.pad(1.0 * values, [(1, 4), (2, 2)], constant_values=0.5)
    )
    block = np.arange(24).reshape(2, 3, 4) / 32
    np.testing.assert_array_equal(Simulation("gray-scott-3d", inputs={"v": block})["v"], block)


def test_an_image_gives_a_map():
    trees = np.random.default_rng(1).random((9, 14)) < 0.5
    pixels = np.where(trees[..., None], [0x41, 0x4B, 0x41], 255)
    for image in pixels, pixels / 255:
        sim = Simulation("fire", parameters={"map": image, "fires": 0})
        np.testing.assert_array_equal(sim["state"], trees)


@pytest.mark.parametrize(
    "graph, message",
    [
        (np.ones((2, 2)), "networkx graph, a SciPy"),
        (scipy.sparse.csr_array((2, 3)), "square"),
        (pd.DataFrame({"a": [0], "b": [1], "c": [2]}), "need columns"),
        (pd.DataFrame({"a": [0, 1], "b": [1, None]}), "lacks an end"),
        (nx.Graph([(1, "1")]), "declared twice"),
        (nx.Graph(), "no nodes"),
    ],
)
def test_bad_graphs_are_refused(graph, message):
    with pytest.raises(InputError, match=message):
        outbreak(graph)


def test_a_saved_folder_holds_its_inputs(command):
    graph, states = nx.karate_club_graph(), np.arange(34) % 2
    sim = Simulation("epidemic", parameters={"graph": graph}, inputs={"state": states})
    graph.clear()
    states[:] = 0
    sim.step(3)
    first = os.fsdecode(b"f\xfcr 1")
    sim.save(first)
    assert "tessera-python" not in Path(first, "run.toml").read_text()
    assert command("run", f"{first}/run.toml")["state_hash"] == sim.state_hash

    resumed = tessera.resume(first)
    shutil.rmtree(first)
    for each in sim, resumed:
        each.step(2)
    resumed.copy().save("second")
    os.rename("second", "moved")
    assert command("run", "moved/run.toml")["state_hash"] == sim.state_hash


def test_a_refused_save_leaves_no_inputs():
    Path("taken").mkdir()
    Path("taken/final.png").write_text("mine")
    with pytest.raises(InputError, match="final.png"):
        Simulation("gray-scott", inputs={"v": np.eye(4)}).save("taken")
    assert os.listdir("taken") == ["final.png"]


def test_options_say_how_a_file_is_read():
    Path("contacts.dat").write_text("20 1 2\n40 1 2\n60 2 3\n")
    sim = Simulation(
        "epidemic",
        parameters={"graph": "contacts.dat"},
        inputs={"graph": {"columns": [2, 3]}, "state": {1: 1, 2: 0, 3: 0}},
    )
    assert sim["state"].tolist() == [1, 0, 0]
    with pytest.warns(tessera.TesseraWarning, match='inputs={"sites": {"label": "VALUE"}}'):
        Simulation("percolation", inputs={"sites": np.array([[1, 2]])})
    scan = {"sites": {"file": np.array([[1, 2, 2, 3]]), "threshold": 3}}
    rows = pd.DataFrame({"threshold.sites": [2, None]})
    runs = tessera.sweep("percolation", inputs=scan, scenarios=rows).runs
    assert runs["largest"].tolist() == [3, 1]
