"""Compilation and inference as one sequence of steps, each worked out when it is asked for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from bneditor.editing.node_merge import merge_nodes
from bneditor.errors import ImpossibleEvidence, ModelError, TooLarge
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.model.network import Network
from bneditor.model.unrolling import name_at
from bneditor.teaching.chapters.chapter import Chapter, StepRequest
from bneditor.teaching.chapters.cliques import Cliques
from bneditor.teaching.chapters.junction_tree import JunctionTree
from bneditor.teaching.chapters.moralisation import Introduction, Moralisation
from bneditor.teaching.chapters.pearl import Pearl, offered_merge
from bneditor.teaching.chapters.propagation import Propagation
from bneditor.teaching.chapters.triangulation import Triangulation
from bneditor.teaching.chapters.variable_elimination import VariableElimination
from bneditor.teaching.choices import DEFAULT_ORDER, ENGINE_ORDER, HUGIN, ORDERS, Choices
from bneditor.teaching.costs import Cost, compiled, variables_named
from bneditor.teaching.lessons.registry import JUNCTION_TREE, LESSONS, lesson_named
from bneditor.teaching.material import Material
from bneditor.teaching.steps import Stage, Step

if TYPE_CHECKING:
    from bneditor.inference.compilation import Compilation


_OF_SLICE = (
    "One slice is compiled, and its tree serves step after step. The nodes marked t-1 and so on "
    "bring in the belief from the step before. It is taken as even here, and other steps’ "
    "findings are left out."
)
_OF_DIAGRAM = (
    "Each decision is a node that follows its best policy, with arcs only from what that needs to "
    "know. Utilities play no part."
)
_OF_COPY = "These steps are about a copy with merged nodes. Your network is unchanged."


class Timeline:
    """Make one with `timeline`. Use it from one thread at a time."""

    def __init__(
        self,
        model: Network,
        network: Network,
        compilation: Compilation,
        choices: Choices,
        clash: str = "",
        job: Job | None = None,
    ) -> None:
        """`network` and `compilation` are what `Engine.compiled` gives for `model`."""
        if not network:
            raise ModelError("There is nothing to compile: the network has no nodes.")
        notes = [_OF_SLICE] * any(node.variable.lag for node in network.nodes)
        notes += [_OF_DIAGRAM] * bool(model.decisions)
        self.merged: list[tuple[str, ...]] = []
        """The nodes that `choices.merges` has merged. `network` is then a copy."""
        while len(self.merged) < choices.merges and (
            names := offered_merge(Material(network, compilation))
        ):
            self.merged.append(names)
            network = merge_nodes(replace(network, scenarios=()), names, job=job)
            compilation = compiled(network, job=job)
        self.note = " ".join(notes + [_OF_COPY] * bool(self.merged))
        """How the network of these steps differs from the one that the user drew."""
        self.model, self.network, self._compilation = model, network, compilation
        choices = choices.renamed(self.name)
        self.choices = choices = (
            choices.among(compilation.factors.names) if self.merged else choices
        )
        self._costs: dict[str, Cost] = {}
        steered = self._compiled(choices.order, choices.first, job)
        self.material = material = Material(network, steered, clash, None if self.merged else model)
        root = set(self.variables(choices.root))
        overlaps = [len(root.intersection(members)) for members in material.cliques]
        query = self.variables([choices.query])[0] if choices.query else None
        self.triangulation = Triangulation(material, choices, self.costs)
        at = overlaps.index(max(overlaps)) if root else None
        self.propagation = Propagation(material, at, choices.scheme)
        self.pearl = Pearl(material, self.variables(choices.cutset))
        self.elimination = VariableElimination(material, query)
        self.lessons = [
            each for each in LESSONS if each is JUNCTION_TREE or each.module.fits(material)
        ]
        """Those that fit the network."""
        asked = lesson_named(choices.lesson)
        self.lesson = asked if asked in self.lessons else JUNCTION_TREE
        self.note *= not self.lesson.as_drawn
        chapters: Sequence[Chapter] = (
            Introduction(material),
            Moralisation(material),
            self.triangulation,
            Cliques(material),
            JunctionTree(material, choices),
            self.propagation,
            self.pearl,
            self.elimination,
        )
        if self.lesson is not JUNCTION_TREE:
            chapters = self.lesson.module.chapters(material, choices, job or Job())
        self._chapters = {chapter.stage: chapter for chapter in chapters}
        self.spans: dict[str, range] = {}
        """The numbers of each stage's steps."""
        start = 0
        for stage, chapter in self._chapters.items():
            self.spans[stage] = range(start, start := start + len(chapter))

    def step(self, number: int, selected: Sequence[str] = (), job: Job | None = None) -> Step:
        """`selected` nodes get their subtree shown, and come first among many beliefs."""
        stage, index = self.locate(number)
        return self._chapters[stage].step(
            StepRequest(index, self.variables(selected), job or Job())
        )

    def name(self, name: str) -> str:
        """Give the name here of a model's node. Where time is unrolled, it is the step on show."""
        copy = name_at(name, self.model.shown_step)
        return copy if name not in self.network and copy in self.network else name

    def variables(self, names: Sequence[str]) -> list[int]:
        """The numbers by which scenes know these nodes."""
        return (
            variables_named(self._compilation.factors, list(map(self.name, names))) if names else []
        )

    def locate(self, number: int) -> tuple[str, int]:
        """A step's stage, and its index in that stage."""
        number = range(len(self))[number]
        return next((s, span.index(number)) for s, span in self.spans.items() if number in span)

    def asked(self, number: int) -> tuple[str, str]:
        """The names of the node that a step's stage asks about, and of its cause, or ""."""
        return self._chapters[self.locate(number)[0]].asked

    def summary(self, stage: str) -> int:
        """The number of the step that shows a stage finished."""
        if stage not in self.spans:
            raise ModelError(f"The stages of this lesson are {', '.join(self.spans)}.")
        return self.spans[stage][self._chapters[stage].summary]

    def costs(self, job: Job | None = None) -> dict[str, Cost]:
        """What the engine's own order costs, and each heuristic's."""
        for order in ORDERS:
            if order not in self._costs:
                self._costs[order] = Cost.of(Material(self.network, self._compiled(order, (), job)))
        return dict(self._costs)

    def belief(self, name: str, method: str = Stage.PROPAGATION) -> dict[str, float]:
        """The belief at which "propagation", "pearl" or "elimination" ends."""
        methods = (self.propagation, self.pearl, self.elimination)
        chapter = next((each for each in methods if each.stage == method), None)
        if chapter is None:
            raise ModelError(f"The methods are {', '.join(each.stage for each in methods)}.")
        if chapter.obstacle:
            raise ModelError(chapter.obstacle)
        name = self.name(name)
        states = self.network[name].states
        belief = chapter.belief(self.network.index[name], Job())
        if self.material.clash:
            raise ImpossibleEvidence(self.material.clash)
        return dict(zip(states, belief.probabilities.tolist(), strict=True))

    def _compiled(self, order: str, first: Sequence[str], job: Job | None) -> Compilation:
        if order == ENGINE_ORDER and not first:
            return self._compilation
        return compiled(self.network, order, first, job)

    def __getitem__(self, number: int) -> Step:
        return self.step(number)

    def __iter__(self) -> Iterator[Step]:
        return map(self.step, range(len(self)))

    def __len__(self) -> int:
        return sum(map(len, self.spans.values()))


def timeline(
    network: Network,
    *,
    order: str = DEFAULT_ORDER,
    first: Sequence[str] = (),
    root: Sequence[str] = (),
    cutset: Sequence[str] = (),
    query: str = "",
    merges: int = 0,
    lesson: str = JUNCTION_TREE.name,
    cause: str = "",
    seed: int = 0,
    scheme: str = HUGIN,
) -> Timeline:
    """Make the steps of the Compile tab for a network, under its findings and interventions.

    The keywords are those of `Choices`.
    """
    (plain, compilation), clash = Engine(network).compiled(network.entered), ""
    if plain.findings:
        try:
            Engine(plain).query(plain.entered)
        except ImpossibleEvidence as error:
            clash = str(error)
        except TooLarge:
            pass  # The steps give their own reason for having no numbers.
    choices = Choices(
        order, tuple(first), tuple(root), tuple(cutset), query, merges, lesson, cause, seed, scheme
    )
    made = Timeline(network, plain, compilation, choices, clash)
    if made.lesson is not (asked := lesson_named(lesson)):
        raise ModelError(f"The lesson “{asked.title}” needs {asked.needs}.")
    return made
