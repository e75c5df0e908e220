"""The junction tree as a maximum spanning tree (Jensen and Jensen, 1994), and what it costs."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, combinations

from bneditor.job import Job
from bneditor.model.graph import path_back
from bneditor.teaching.chapters.chapter import (
    Chapter,
    StepRequest,
    cells_formula,
    marked,
    tree_links,
)
from bneditor.teaching.chapters.cliques import by_size, clique_table
from bneditor.teaching.choices import Choices
from bneditor.teaching.costs import Saving, drawn_arcs, savings_of
from bneditor.teaching.material import Material, clique_name
from bneditor.teaching.notation import Fraction, Operator, Script
from bneditor.teaching.steps import Link, Mark, Scene, Stage, Step, Table, question
from bneditor.teaching.trees import Pair, adjacency, spanning_forest
from bneditor.text import counted, figure, listed

MOST_LINKS = 120
"""A clique graph with more is drawn in part: only the links that the tree will use."""
MOST_LISTED = 5


class JunctionTree(Chapter):
    stage = Stage.TREE

    def __init__(self, material: Material, choices: Choices) -> None:
        super().__init__(material)
        self._choices = choices
        self._edges = len(material.tree_edges)
        self._savings: tuple[list[Saving], int] | None = None

    def __len__(self) -> int:
        return self._edges + len(self.material.names) + 4

    @property
    def summary(self) -> int:
        return self._edges + 1

    @property
    def diagnosis(self) -> int:
        """The step that says what makes the network slow."""
        return len(self) - 1

    def step(self, request: StepRequest) -> Step:
        number = request.number
        if number == 0:
            return self._clique_graph()
        if number <= self._edges:
            return self._join(number - 1)
        if number == self.summary:
            return self._conclude()
        if number == self.diagnosis:
            return self._diagnose(request.job)
        if number == self.diagnosis - 1:
            return self._intersection(request.selected)
        return self._assign(number - self.summary - 1)

    @cached_property
    def _links(self) -> list[Pair] | None:
        """All pairs of cliques that share a variable, or None if there are too many to draw."""
        links: set[Pair] = set()
        for cliques in self.material.cliques_of:
            links.update(combinations(cliques[:MOST_LINKS], 2))
            if len(links) > MOST_LINKS:
                return None
        return sorted(links)

    def _open_links(self, joined: int) -> list[Link]:
        """Those that would close no loop with the first so many edges of the tree."""
        material, edges = self.material, self.material.tree_edges
        if self._links is None:
            pairs = edges[joined:]
        else:
            count = len(material.cliques)
            parents = spanning_forest(adjacency(count, edges[:joined]), range(count))
            pairs = [
                (one, other)
                for one, other in self._links
                if path_back(parents, one)[-1] != path_back(parents, other)[-1]
            ]
        return [Link(*pair, Mark.FAINT, label=str(len(material.shared(*pair)))) for pair in pairs]

    def _clique_graph(self) -> Step:
        sentence = (
            "Link every two cliques that share variables, weighted by how many: a maximum spanning "
            "tree of this graph is a junction tree, and "
        )
        if self._links is None:
            sentence += "only its links are drawn here, as all would be too many."
        else:
            sentence += f"it will use {self._edges} of the {counted(len(self._links), 'link')}."
        if not self._edges:
            sentence = "No two cliques share a variable, so there is nothing to link."
        links = [link._replace(mark=Mark.PLAIN) for link in self._open_links(0)]
        scene = Scene(links, of_cliques=True)
        one, other = Script("C", "i"), Script("C", "j")
        formula = "w(", one, ", ", other, ") = |", one, " ∩ ", other, "|"
        return Step(self.stage, "The clique graph", sentence, scene, formula=formula)

    def _join(self, number: int) -> Step:
        material, edge = self.material, self.material.tree_edges[number]
        separator = material.shared(*edge)
        links = [*self._open_links(number + 1), *tree_links(material, [edge])[: number + 1]]
        lighter = [
            pair for pair in self._links or () if len(material.shared(*pair)) < len(separator)
        ]
        return Step(
            self.stage,
            f"Join {listed(map(clique_name, edge))}",
            f"{listed(map(clique_name, edge))} share {counted(len(separator), 'variable')}, their "
            "separator, and no heavier link is left that closes no loop.",
            Scene(links, marked(edge, Mark.INVOLVED), of_cliques=True),
            question=question(
                "Which of these may be joined next?",
                [listed(map(clique_name, edge))],
                (listed(map(clique_name, pair)) for pair in [*lighter, *self._closing(number)]),
            ),
            formula=f"S = {' ∩ '.join(map(clique_name, edge))} = {material.braced(separator)},  "
            + cells_formula(material, separator),
        )

    def _closing(self, joined: int) -> list[Pair]:
        """The links that would close a loop."""
        free = {link[:2] for link in self._open_links(joined)}
        used = self.material.tree_edges[:joined]
        return [pair for pair in self._links or () if pair not in free and pair not in used]

    def _conclude(self) -> Step:
        material = self.material
        sentence = (
            f"The junction tree has {counted(len(material.cliques), 'clique')} with "
            f"{counted(sum(material.clique_cells), 'cell')}, and "
            f"{counted(self._edges, 'separator')}"
        )
        if (trees := len(material.cliques) - self._edges) > 1:
            sentence += f", in {trees:,} parts as the network is"
        sentence += ": their marginals make up the joint distribution."
        scene = Scene(tree_links(material), of_cliques=True)
        joint = Operator("Π", "C"), "P(C)  /  ", Operator("Π", "S"), "P(S)"
        return Step(self.stage, "The junction tree", sentence, scene, formula=("P(V) = ", joint))

    def _assign(self, variable: int) -> Step:
        material, home = self.material, self.material.homes[variable]
        name, family = material.table_names[variable], material.scopes[variable]
        if variable in material.forced:
            family = (variable,)
        fits = [
            c for c in material.cliques_of[variable] if set(family).issubset(material.cliques[c])
        ]
        others = [clique_name(clique) for clique in fits if clique != home]
        rest = (
            f"though {listed(others)} would do as well"
            if others
            else "and is the only one that does"
        )
        potential = Script("φ", clique_name(home))
        return Step(
            self.stage,
            f"Place {name}",
            f"{name} is multiplied into the potential of {clique_name(home)}, which holds "
            f"{material.listed(family)}, {rest}.",
            Scene(
                tree_links(material),
                {home: Mark.CURRENT},
                tables=placed_tables(material, variable + 1),
                of_cliques=True,
            ),
            question=question(
                f"Which of these can take {name}?",
                map(clique_name, [home, *fits]),
                map(clique_name, [*material.cliques_of[variable], *range(len(material.cliques))]),
            ),
            formula=(potential, " ← ", potential, f" × {name}"),
        )

    def _intersection(self, selected: Sequence[int]) -> Step:
        material = self.material
        widest = max(range(len(material.names)), key=lambda each: len(material.cliques_of[each]))
        variable = selected[-1] if selected else widest
        name, cliques = material.names[variable], material.cliques_of[variable]
        edges = {edge for edge in material.tree_edges if variable in material.shared(*edge)}
        if edges:
            sentence = (
                f"{name} is in {listed(map(clique_name, cliques))}, which form a connected "
                f"subtree, so what one of them learns of {name} reaches all the others."
            )
        else:
            sentence = f"{name} is in {clique_name(cliques[0])} alone, so no message mentions it."
        return Step(
            self.stage,
            f"The running intersection of {name}",
            sentence,
            Scene(
                tree_links(material, edges),
                marked(range(len(material.cliques)), Mark.FAINT) | marked(cliques, Mark.INVOLVED),
                tables=placed_tables(material),
                of_cliques=True,
            ),
            subject=name,
            formula=(
                *("X ∈ ", Script("C", "i"), " ∩ ", Script("C", "j"), "  ⇒  X ∈ every clique "),
                *("on the path from ", Script("C", "i"), " to ", Script("C", "j")),
            ),
        )

    def _diagnose(self, job: Job) -> Step:
        material, ranked = self.material, by_size(self.material)
        if self._savings is None:
            self._savings = savings_of(material, self._choices, job)
        savings, tried = self._savings
        total = sum(material.clique_cells)
        running = list(accumulate(material.clique_cells[clique] for clique in ranked))
        heavy = ranked[: next(n for n, cells in enumerate(running, 1) if 2 * cells >= total)]
        sentence = (
            f"Time and memory go with the {counted(total, 'cell')}, and "
            f"{_percent(running[len(heavy) - 1] / total)} are in {listed(map(clique_name, heavy))}"
        )
        tables = [clique_table(material, "The largest cliques", ranked[:MOST_LISTED], len(ranked))]
        if savings:
            best = savings[0]
            arc = f"{best.parent} → {best.child}"
            sentence += f"; removing the arc {arc} would save {_percent(best.share)}"
            tables.append(self._savings_table(savings[:MOST_LISTED], tried))
        marks = marked(ranked[len(heavy) :], Mark.FAINT) | {heavy[0]: Mark.CURRENT}
        scene = Scene(tree_links(material), marks, of_cliques=True)
        held = running[len(heavy) - 1]
        terms = " + ".join(figure(material.clique_cells[clique]) for clique in heavy[:MOST_LISTED])
        share = Fraction(terms if len(heavy) <= MOST_LISTED else figure(held), figure(total))
        formula = share, f" {'≈' if 100 * held % total else '='} {held / total:.0%}"
        return Step(
            self.stage, "Where the cost lies", sentence + ".", scene, tables, formula=formula
        )

    def _savings_table(self, savings: Sequence[Saving], tried: int) -> Table:
        arcs = len(drawn_arcs(self.material.model))
        return Table(
            "Without one arc",
            ["Arc", "Cells", "Saved"],
            [[f"{s.parent} → {s.child}", figure(s.cells), _percent(s.share)] for s in savings],
            note=f"Only {tried:,} of {arcs:,} arcs were tried." * (tried < arcs),
        )


def _percent(share: float) -> str:
    return "<1%" if share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def placed_tables(material: Material, placed: int | None = None) -> dict[int, list[str]]:
    """The names of the tables in each clique, once the first so many are placed, or all."""
    tables: dict[int, list[str]] = {}
    for variable, home in enumerate(material.homes[:placed]):
        tables.setdefault(home, []).append(material.table_names[variable])
    return tables
