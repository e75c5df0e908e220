"""The joint posterior of the selected nodes."""

from __future__ import annotations

import math
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from bneditor.errors import TooLarge
from bneditor.job import Job
from bneditor.model.numbers import percent_texts
from bneditor.ui.inference.analysis import Question, Result
from bneditor.ui.plain_table import Table

if TYPE_CHECKING:
    from bneditor.inference.engine import Engine

MAX_COMBINATIONS = 10_000


class Joint(Question):
    title = "Joint beliefs of the selected nodes"
    about_selection = "Select a few nodes to see how probable each combination of their states is."

    @staticmethod
    def answer(engine: Engine, names: tuple[str, ...], job: Job) -> Result:
        network = engine.network
        nodes = [network[name] for name in names]
        if math.prod(len(node.states) for node in nodes) > MAX_COMBINATIONS:
            raise TooLarge(
                f"These nodes have over {MAX_COMBINATIONS:,} combinations. Select fewer."
            )
        joint = engine.joint(names, network.findings, network.interventions, job=job)
        texts = percent_texts(joint.ravel().tolist())
        combinations = list(product(*(node.states for node in nodes)))
        order = np.argsort(-joint.ravel(), kind="stable").tolist()
        return Result(
            "Given the findings, most probable first.",
            Table(
                ["Belief", *(node.label for node in nodes)],
                [(texts[place], *combinations[place]) for place in order],
            ),
        )
