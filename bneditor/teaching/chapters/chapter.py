"""What every chapter offers, and the graphs that several of them show."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from bneditor.job import Job
from bneditor.teaching.material import Material
from bneditor.teaching.steps import Added, Link, Mark, Step
from bneditor.teaching.trees import Pair
from bneditor.text import MOST_LISTED, counted, figure, listed

NO_BELIEFS = (
    "The findings have probability 0, so there is nothing to divide by, and there are no beliefs. "
    "Retract one of those that clash."
)
MOST_IN_FULL = 16
"""With more variables, the steps in which nothing changes are run together or left out."""


class StepRequest(NamedTuple):
    number: int
    """The step's index in its chapter."""
    selected: Sequence[int]
    job: Job


class Chapter(ABC):
    stage: str
    asked = "", ""
    """The names of the node that it asks about and of the cause, for the controls to show."""

    def __init__(self, material: Material) -> None:
        self.material = material

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def step(self, request: StepRequest) -> Step: ...

    @property
    def summary(self) -> int:
        """The step that shows the stage finished."""
        return len(self) - 1


Maker = Callable[[Job], Step]


class ListedChapter(Chapter):
    """Its steps are listed. One that takes work is listed as a function that makes it."""

    def __init__(
        self,
        material: Material,
        stage: str,
        steps: Iterable[Step | Maker],
        asked: tuple[str, str] = ("", ""),
        warning: str = "",
    ) -> None:
        super().__init__(material)
        self.stage, self._steps, self.asked, self._warning = stage, list(steps), asked, warning

    def __len__(self) -> int:
        return len(self._steps)

    def step(self, request: StepRequest) -> Step:
        entry = self._steps[request.number]
        step = entry if isinstance(entry, Step) else entry(request.job)
        return replace(step, warning=step.warning or self._warning)


def arc_links(arcs: Iterable[Pair], mark: Mark = Mark.PLAIN) -> list[Link]:
    return [Link(parent, child, mark, directed=True) for parent, child in arcs]


def marriage_links(material: Material) -> list[Link]:
    marriages = material.compilation.marriages
    return [Link(one, other, added=Added.MARRIAGE) for one, other, _ in marriages]


def moral_links(material: Material) -> list[Link]:
    return [Link(*arc) for arc in material.arcs] + marriage_links(material)


def filled_links(material: Material, eliminations: int | None = None) -> list[Link]:
    """The moral graph with the fill-ins of the first so many eliminations, or of all."""
    fill_ins = material.fill_ins[:eliminations]
    added = [Link(*pair, added=Added.FILL_IN) for pairs in fill_ins for pair in pairs]
    return moral_links(material) + added


def tree_links(material: Material, stressed: Collection[Pair] = ()) -> list[Link]:
    """The junction tree's edges, each labelled with its separator."""
    return [
        Link(
            *edge,
            Mark.CURRENT if edge in stressed or edge[::-1] in stressed else Mark.PLAIN,
            label=separator,
        )
        for edge, separator in zip(material.tree_edges, material.separator_texts, strict=True)
    ]


def cells_formula(material: Material, variables: Sequence[int]) -> str:
    """Such as "2 × 3 = 6 cells"."""
    product = " × ".join(figure(material.sizes[variable]) for variable in variables) + " = "
    return product * (1 < len(variables) <= MOST_LISTED) + counted(
        material.cells_of(variables), "cell"
    )


def marked(nodes: Iterable[int], mark: Mark) -> dict[int, Mark]:
    return dict.fromkeys(nodes, mark)


def node_findings(material: Material) -> dict[int, str]:
    """Each finding as it reads under its node's name, such as "= yes"."""
    return {
        variable: text if variable in material.forced else text[len(material.names[variable]) + 1 :]
        for variable, text in material.known.items()
    }


def given_text(material: Material) -> str:
    return f"given {listed(material.known.values())}" if material.known else "with no findings"
