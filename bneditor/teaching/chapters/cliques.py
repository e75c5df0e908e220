"""Which of the cliques that the eliminations formed are kept."""

from bisect import bisect_right
from collections.abc import Iterable

from bneditor.teaching.chapters.chapter import Chapter, StepRequest, filled_links, marked
from bneditor.teaching.material import Material, clique_name
from bneditor.teaching.questions import NumberQuestion
from bneditor.teaching.steps import Hull, Mark, Scene, Stage, Step, Table, question
from bneditor.text import counted, figure

MOST_HULLS = 12
MOST_LISTED = 8
_KEPT, _DROPPED = "Yes, it is maximal", "No, it lies inside another"


class Cliques(Chapter):
    stage = Stage.CLIQUES

    def __len__(self) -> int:
        return len(self.material.order) + 1

    def step(self, request: StepRequest) -> Step:
        return self._conclude() if request.number == self.summary else self._judge(request.number)

    def _judge(self, turn: int) -> Step:
        material, variable = self.material, self.material.order[turn]
        members = tuple(sorted([variable, *material.compilation.neighbours(turn)]))
        formed = f"Eliminating {material.names[variable]} formed {material.braced(members)}."
        so_far = range(bisect_right(material.compilation.formed_at, turn))
        clique = material.compilation.absorbed_by(turn)
        kept = clique is None
        if clique is None:
            clique = so_far[-1]
            title = f"Keep {material.braced(members)}"
            verdict = f"No other clique holds all of it, so it is kept, as {clique_name(clique)}."
            hulls = [
                *self._hulls(so_far[:-1] if self._few else []),
                Hull(members, Mark.CURRENT, clique),
            ]
        else:
            title = f"Drop {material.braced(members)}"
            verdict = (
                f"It lies inside {material.clique_text(clique)}, whose table can do all that its "
                "own would, so it goes."
            )
            hulls = [
                Hull(material.cliques[clique], Mark.INVOLVED, clique),
                Hull(members, Mark.CURRENT),
            ]
        listed = so_far[-MOST_LISTED:]
        return Step(
            self.stage,
            title,
            f"{formed} {verdict}",
            Scene(filled_links(material), marked(members, Mark.INVOLVED), hulls=hulls),
            [clique_table(material, "Kept so far", listed, len(so_far), clique)],
            question(
                f"{formed} Is it kept?", [_KEPT if kept else _DROPPED], [_KEPT, _DROPPED], members
            ),
        )

    def _conclude(self) -> Step:
        material, count = self.material, len(self.material.cliques)
        largest = by_size(material)
        sentence = (
            f"Of the {counted(len(material.order), 'clique')} formed, {count:,} "
            f"{'is' if count == 1 else 'are'} maximal. Each gets a table over its variables: "
            f"{counted(sum(material.clique_cells), 'cell')} in all."
        )
        drawn, marks = list(range(count)), {}
        if not self._few:
            drawn, marks = largest[:1], marked(material.cliques[largest[0]], Mark.INVOLVED)
            sentence += " Only the largest is drawn."
        if count <= MOST_LISTED:
            table = clique_table(material, "The cliques", range(count), count)
        else:
            table = clique_table(material, "The largest cliques", largest[:MOST_LISTED], count)
        scene = Scene(filled_links(material), marks, hulls=self._hulls(drawn, Mark.INVOLVED))
        return Step(self.stage, "The cliques", sentence, scene, [table], self._cells(largest[0]))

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
