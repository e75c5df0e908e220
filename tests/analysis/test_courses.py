import numpy as np
import pytest

import bneditor as bn
from bneditor.analysis.courses import Figures, View
from bneditor.drawing.time_plots import course_picture
from tests.processes import hidden_chain


def test_a_quantity_over_time_has_its_mean_and_percentiles_or_its_intervals():
    net = bn.set_steps(bn.add_quantity(hidden_chain(), "Level", "Normal(10 * step, 1)"), 3)
    engine = bn.Engine(net)
    course = engine.over_time(net.entered)
    headings, values = Figures(net, View.SMOOTHED, course).table(["Level"])
    assert headings == ["Level = mean", "Level = 5%", "Level = 95%"]
    assert values == pytest.approx(np.add.outer([0, 10, 20], [0, -1.645, 1.645]), abs=0.01)
    assert Figures(net, View.FILTERED, course).nodes(["Level"]) == []
    path = Figures(net, View.PATH, course, engine.most_probable_path(net.entered))
    assert path.lines(net["Level"]).ravel().tolist() == [0, 0.5, 1]
    assert (
        course_picture(path).shapes and course_picture(Figures(net, View.SMOOTHED, course)).shapes
    )
