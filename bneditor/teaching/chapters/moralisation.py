"""The network as it was drawn, and then its moral graph (Lauritzen and Spiegelhalter, 1988)."""

from collections.abc import Iterator
from itertools import combinations

from bneditor.teaching.chapters.chapter import (
    Chapter,
    StepRequest,
    arc_links,
    marked,
    marriage_links,
    moral_links,
)
from bneditor.teaching.steps import Mark, Scene, Stage, Step, Table, question
from bneditor.text import counted

_MOST_TITLES = 40


class Introduction(Chapter):
    stage = Stage.NETWORK

    def __len__(self) -> int:
        return 1

    def step(self, request: StepRequest) -> Step:
        material, network = self.material, self.material.network
        nodes, arcs = len(network), sum(1 for _ in network.arcs())
        title = network.name or "This network"
        title += "" if network.has_tables_of(material.model) else ", as it is compiled,"
        sentence = (
            f"{title} has {counted(nodes, 'node')} and "
            f"{counted(arcs, 'arc')}. One table over all of it would have "
            f"{counted(material.cells_of(range(nodes)), 'cell')}. "
            "Compiling turns it into a junction "
            "tree, which gives the same beliefs with "
            f"{counted(sum(material.clique_cells), 'cell')}."
        )
        if hidden := len(material.names) - nodes:
            sentence += f" Noisy nodes are taken apart, with {counted(hidden, 'hidden variable')}."
        return Step(
            self.stage, "The network", sentence, Scene(arc_links(material.arcs)), self._key()
        )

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
            f"{names[one]} and {names[other]} are both parents of {names[child]}, and no edge "
            f"joins them. Join them, so that the table of {names[child]} will fit in one clique.",
            Scene([*links, *earlier, new._replace(mark=Mark.CURRENT)], marks),
            question=question(
                "Which two nodes must be married?",
                [material.listed(sorted(marriage[:2])) for marriage in marriages[number:]],
                self._unjoined_pairs(),
            ),
        )

    def _unjoined_pairs(self) -> Iterator[str]:
        joined = {frozenset(link[:2]) for link in moral_links(self.material)}
        # Those with a common parent come first, as the likeliest mistake.
        network = self.material.network
        siblings = [
            sorted(network.index[name] for name in kin) for kin in network.children.values()
        ]
        for group in [*siblings, range(len(network))]:
            for pair in combinations(group, 2):
                if frozenset(pair) not in joined:
                    yield self.material.listed(pair)

    def _undirect(self) -> Step:
        marriages = self.summary
        reason = (
            f"After {counted(marriages, 'marriage')}, each node and its parents are all joined."
            if marriages
            else "No node has two parents that aren’t joined already, so no marriage is needed."
        )
        links = moral_links(self.material)
        return Step(
            self.stage,
            "The moral graph",
            f"{reason} Now the directions go, which leaves the moral graph with "
            f"{counted(len(links), 'edge')}.",
            Scene(links),
        )
