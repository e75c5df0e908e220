"""Which of the cliques that the eliminations formed are kept."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence

from bneditor.teaching.chapters.chapter import (
    MOST_IN_FULL,
    Chapter,
    StepRequest,
    cells_formula,
    filled_links,
    marked,
)
from bneditor.teaching.material import Material, clique_name
from bneditor.teaching.notation import Operator
from bneditor.teaching.questions import NumberQuestion
from bneditor.teaching.steps import Hull, Mark, Scene, Stage, Step, Table, question
from bneditor.text import counted, figure

MOST_HULLS = 12
MOST_LISTED = 8
_KEPT, _DROPPED = "Yes, it is maximal", "No, it lies inside another"


class Cliques(Chapter):
    stage = Stage.CLIQUES

    @property
    def _turns(self) -> Sequence[int]:
        """Those whose cliques get a step: on a large network, only the ones that are kept."""
        turns = range(len(self.material.order))
        return turns if len(turns) <= MOST_IN_FULL else self.material.compilation.formed_at

    def __len__(self) -> int:
        return len(self._turns) + 1

    def step(self, request: StepRequest) -> Step:
        number = request.number
        return self._conclude() if number == self.summary else self._judge(self._turns[number])

    def _judge(self, turn: int) -> Step:
        material, variable = self.material, self.material.order[turn]
        members = tuple(sorted([variable, *material.compilation.neighbours(turn)]))
        formed = f"Eliminating {material.names[variable]} formed {material.braced(members)}"
        so_far = range(bisect_right(material.compilation.formed_at, turn))
        clique = material.compilation.absorbed_by(turn)
        kept = clique is None
        if clique is None:
            name = clique_name(clique := so_far[-1])
            title = f"Keep {material.braced(members)}"
            verdict = f"no other clique holds all of it, so it is maximal and kept, as {name}"
            formula = f"{name} = {material.braced(members)},  {cells_formula(material, members)}"
            hulls = [
                *self._hulls(so_far[:-1] if self._few else []),
                Hull(members, Mark.CURRENT, clique),
            ]
        else:
            title = f"Drop {material.braced(members)}"
            name, within = clique_name(clique), material.braced(material.cliques[clique])
            verdict = f"it lies inside {name}, so it is not maximal and is dropped"
            formula = f"{material.braced(members)} ⊂ {name} = {within}"
            hulls = [
                Hull(material.cliques[clique], Mark.INVOLVED, clique),
                Hull(members, Mark.CURRENT),
            ]
        listed = so_far[-MOST_LISTED:]
        return Step(
            self.stage,
            title,
            f"{formed}, and {verdict}.",
            Scene(filled_links(material), marked(members, Mark.INVOLVED), hulls=hulls),
            [clique_table(material, "Kept so far", listed, len(so_far), clique)],
            question(
                f"{formed}. Is it kept?", [_KEPT if kept else _DROPPED], [_KEPT, _DROPPED], members
            )
            if len(material.order) <= MOST_IN_FULL
            else self._cells(clique),
            formula=formula,
        )

    def _conclude(self) -> Step:
        material, count = self.material, len(self.material.cliques)
        largest = by_size(material)
        sentence = (
            f"Of the {counted(len(material.order), 'clique')} formed, {count:,} "
            f"{'is' if count == 1 else 'are'} maximal, and each of those gets a potential, which "
            "is a table over its variables"
        )
        cells = material.clique_cells
        terms = f"{' + '.join(map(figure, cells))} = " * (1 < count <= MOST_LISTED)
        total = terms + figure(sum(cells))
        formula = "cells = ", Operator("Σ", "C"), Operator("Π", "X ∈ C"), f"|X| = {total}"
        drawn, marks = list(range(count)), {}
        if not self._few:
            drawn, marks = largest[:1], marked(material.cliques[largest[0]], Mark.INVOLVED)
            sentence += "; only the largest is drawn"
        if count <= MOST_LISTED:
            table = clique_table(material, "The cliques", range(count), count)
        else:
            table = clique_table(material, "The largest cliques", largest[:MOST_LISTED], count)
        scene = Scene(filled_links(material), marks, hulls=self._hulls(drawn, Mark.INVOLVED))
        asked = self._cells(largest[0])
        return Step(
            self.stage, "The cliques", sentence + ".", scene, [table], asked, formula=formula
        )

    def _cells(self, clique: int) -> NumberQuestion | None:
        material, members = self.material, self.material.cliques[clique]
        if len(members) > MOST_LISTED or material.clique_cells[clique] >= 10**12:
            return None
        sizes = [material.sizes[variable] for variable in members]
        rows = [[material.names[each], figure(material.sizes[each])] for each in members]
        return NumberQuestion(
            f"How many cells has the table of {material.clique_text(clique)}?",
            material.clique_cells[clique],
            " × ".join(map(figure, sizes)),
            [(sum(sizes), "That adds the numbers of states, but every combination has a cell.")],
            count=True,
            about=members,
            tables=[Table("Its variables", ["Variable", "States"], rows)],
            scene=Scene(filled_links(material), hulls=self._hulls([clique], Mark.INVOLVED)),
        )

    @property
    def _few(self) -> bool:
        return len(self.material.cliques) <= MOST_HULLS

    def _hulls(self, cliques: Iterable[int], mark: Mark = Mark.PLAIN) -> list[Hull]:
        return [Hull(self.material.cliques[clique], mark, clique) for clique in cliques]


def by_size(material: Material) -> list[int]:
    """The cliques, the largest first."""
    return sorted(range(len(material.cliques)), key=lambda clique: -material.clique_cells[clique])


def clique_table(
    material: Material, title: str, cliques: Iterable[int], among: int, stressed: int | None = None
) -> Table:
    shown = list(cliques)
    return Table(
        title,
        ["Clique", "Variables", "Cells"],
        [
            [clique_name(c), material.commas(material.cliques[c]), figure(material.clique_cells[c])]
            for c in shown
        ],
        labels=2,
        stressed=frozenset(row for row, clique in enumerate(shown) if clique == stressed),
        note=f"{len(shown)} of {among:,}." if len(shown) < among else "",
    )
