"""The network as it was drawn, and then its moral graph (Lauritzen and Spiegelhalter, 1988)."""

from bneditor.teaching.chapters.chapter import (
    Chapter,
    StepRequest,
    arc_links,
    marked,
    marriage_links,
    moral_links,
)
from bneditor.teaching.notation import Operator, Script, Term
from bneditor.teaching.questions import EdgeQuestion
from bneditor.teaching.steps import Added, Mark, Scene, Stage, Step, Table
from bneditor.text import counted, figure

_MOST_TITLES = 40
_MOST_ASKED = 4
_LONGEST_PRODUCT = 125
"""In letters. A longer product of CPTs is written with Π."""


class Introduction(Chapter):
    stage = Stage.NETWORK

    def __len__(self) -> int:
        return 1

    def step(self, request: StepRequest) -> Step:
        material, network = self.material, self.material.network
        nodes, arcs = len(network), sum(1 for _ in network.arcs())
        title = network.name or "This network"
        title += "" if network.has_tables_of(material.model) else ", as it is compiled,"
        hidden = len(material.names) - nodes
        apart = f", with {counted(hidden, 'hidden variable')} for noisy nodes" * bool(hidden)
        sentence = (
            f"{title} has {counted(nodes, 'node')} and {counted(arcs, 'arc')}{apart}: its joint "
            f"distribution is the product of its CPTs, and would take "
            f"{counted(material.cells_of(range(nodes)), 'cell')} as one table, against "
            f"{figure(sum(material.clique_cells))} in the cliques of a junction tree."
        )
        names = material.table_names
        product: Term = (Operator("Π", "X"), "P(X | pa(X))")
        if sum(map(len, names)) <= _LONGEST_PRODUCT:
            product = " ".join(names)
        scene = Scene(arc_links(material.arcs))
        formula = "P(V) = ", product
        return Step(self.stage, "The network", sentence, scene, self._key(), formula=formula)

    def _key(self) -> list[Table]:
        """Cliques are written with the short names, where the cards show titles."""
        titled = [(node.name, node.label) for node in self.material.network.nodes]
        titled = [(name, label) for name, label in titled if name != label]
        more = len(titled) - _MOST_TITLES
        note = f"And {more:,} more." if more > 0 else ""
        key = Table("Short names", ("Here", "On its card"), titled[:_MOST_TITLES], 2, note=note)
        return [key] if titled else []


class Moralisation(Chapter):
    stage = Stage.MORAL

    def __len__(self) -> int:
        return len(self.material.compilation.marriages) + 1

    def step(self, request: StepRequest) -> Step:
        return self._undirect() if request.number == self.summary else self._marry(request.number)

    def _marry(self, number: int) -> Step:
        material, names = self.material, self.material.names
        marriages = material.compilation.marriages
        *couple, child = marriages[number]
        one, other = sorted(couple)
        links = [
            link._replace(mark=Mark.INVOLVED)
            if link.end == child and link.start in (one, other)
            else link
            for link in arc_links(material.arcs)
        ]
        *earlier, new = marriage_links(material)[: number + 1]
        marks = marked([one, other], Mark.INVOLVED) | {child: Mark.CURRENT}
        return Step(
            self.stage,
            f"Marry {names[one]} and {names[other]}",
            f"{names[one]} and {names[other]} are both parents of {names[child]} and no edge joins "
            f"them, so marry them: then the CPT of {names[child]} will fit in one clique.",
            Scene([*links, *earlier, new._replace(mark=Mark.CURRENT)], marks),
            question=self._question(number),
            formula=(
                f"{names[one]}, {names[other]} ∈ pa({names[child]})  ⇒  ",
                f"{names[one]}–{names[other]} ∈ ",
                Script("E", above="m"),
            ),
        )

    def _question(self, number: int) -> EdgeQuestion | None:
        """A few marriages are asked for all at once, and more of them child by child."""
        material, names = self.material, self.material.names
        marriages = material.compilation.marriages
        child = marriages[number][2] if len(marriages) > _MOST_ASKED else None
        asked = [each for each in marriages if child in (None, each[2])]
        if asked[0] != marriages[number]:
            return None
        links = [*arc_links(material.arcs), *marriage_links(material)[:number]]

        def why_not(one: int, other: int) -> str:
            if any({one, other} == {*link[:2]} for link in links):
                return "they are joined already"
            if child is not None:
                return f"they aren’t both parents of {names[child]}"
            siblings = set(material.scopes[one][:-1]).intersection(material.scopes[other][:-1])
            return "they share a parent, but no child" if siblings else "they share no child"

        return EdgeQuestion(
            "Draw every marriage that the moral graph needs."
            if child is None
            else f"Draw the marriages that {names[child]} needs.",
            Added.MARRIAGE,
            names,
            {(min(a, b), max(a, b)): f"both are parents of {names[c]}" for a, b, c in asked},
            why_not,
            about=() if child is None else material.scopes[child],
            scene=Scene(links),
        )

    def _undirect(self) -> Step:
        marriages = self.summary
        reason = (
            f"After {counted(marriages, 'marriage')}, each node and its parents are all joined"
            if marriages
            else "No marriage is needed, as no node has two parents that aren’t joined already"
        )
        links = moral_links(self.material)
        return Step(
            self.stage,
            "The moral graph",
            f"{reason}, and dropping the directions leaves the moral graph, with "
            f"{counted(len(links), 'edge')}.",
            Scene(links),
            formula=(
                "|",
                Script("E", above="m"),
                "| = arcs + marriages = ",
                f"{len(links) - marriages:,} + {marriages:,} = {len(links):,}",
            ),
        )
