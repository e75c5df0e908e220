"""What the lessons on approximate inference share: when they fit, and the answer to aim at."""

from functools import cached_property

import numpy as np

from bneditor.arrays import Floats
from bneditor.inference.engine import Engine
from bneditor.inference.observations import observations_of
from bneditor.teaching.choices import Choices
from bneditor.teaching.material import Material
from bneditor.teaching.panels import asked_node
from bneditor.teaching.tables import MOST_ROWS

MOST_VARIABLES = 80


def can_approximate(material: Material) -> bool:
    return (
        len(material.names) <= MOST_VARIABLES
        and max(material.sizes) <= MOST_ROWS
        and not material.model.temporal_arcs
        and not material.obstacle(material.cliques)
    )


class Problem:
    """A network in the form that the approximate algorithms take, and the node asked about."""

    def __init__(self, material: Material, choices: Choices) -> None:
        self.material, network = material, material.network
        self.factors = material.compilation.factors.intervened(material.forced)
        self.observations = observations_of(network, network.findings)
        self.query = network.index.get(choices.query, asked_node(material))
        self.asked = material.names[self.query], ""

    @cached_property
    def posteriors(self) -> list[Floats]:
        """The engine's, for each node. The findings must be possible."""
        network = self.material.network
        beliefs = Engine(network).query(network.entered)
        return [np.array(beliefs.vector(name)) for name in network]
