"""The kernel's half. test_browser.py has the other."""

import struct

import numpy as np

from tessera import Simulation


def pixels_of(png):
    assert png.startswith(b"\x89PNG")
    width, height = struct.unpack(">II", png[16:24])
    return height, width


def test_a_simulation_shows_as_its_picture():
    sim = Simulation("fire", inputs={"state": [[0, 1, 1, 2]]})
    picture = sim.picture()
    assert (picture[0, 1] == picture[0, 2]).all() and len(np.unique(picture[0], axis=0)) == 3
    assert pixels_of(sim._repr_png_()) == (128, 512)
    grey = Simulation("gray-scott", inputs={"v": [[0, 2]]}).picture(
        "v", palette="grey", range=(0, 2)
    )
    assert grey.tolist() == [[[0, 0, 0], [255, 255, 255]]]


def test_the_widget_steers_its_simulation(spots):
    widget = spots.widget()
    controls = {control["name"]: control for control in widget.layout_of_model["controls"]}
    feed = spots.model.parameters["feed"]
    assert "width" not in controls
    assert controls["feed"]["notches"][::200] == [feed.minimum, feed.maximum]

    def ask(**message):
        widget._handle_custom_msg(message, [])
        return widget.status

    first = widget.png
    assert ask(step=1)["step"] == spots.steps == 1
    assert widget.png != first and pixels_of(widget.png) == (32, 48)
    assert ask(set={"feed": "0.05"})["parameters"]["feed"] == spots.parameters["feed"] == 0.05
    assert "feed must be" in ask(set={"feed": "much"})["problem"]
    assert ask(reset=True)["step"] == 0 and spots.parameters["feed"] == 0.05
    assert widget.png == first and not widget.status["problem"]
    assert ask(field="u")["field"] == "u" and widget.png != first
