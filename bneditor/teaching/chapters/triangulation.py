"""Triangulation, one elimination a step, with the costs of other orders beside it."""

from collections.abc import Callable, Mapping

from bneditor.job import Job
from bneditor.teaching.chapters.chapter import Chapter, StepRequest, filled_links, marked
from bneditor.teaching.choices import ENGINE_ORDER, RULES, Choices, order_title
from bneditor.teaching.costs import Cost, rule_of
from bneditor.teaching.material import Material
from bneditor.teaching.questions import EdgeQuestion, NumberQuestion
from bneditor.teaching.steps import (
    Added,
    Hull,
    Link,
    Mark,
    Question,
    Scene,
    Stage,
    Step,
    Table,
    question,
)
from bneditor.text import counted, figure, listed

MOST_CANDIDATES = 8
_MOST_DRAWN = 6


class Triangulation(Chapter):
    stage = Stage.TRIANGULATED

    def __init__(
        self, material: Material, choices: Choices, costs: Callable[[Job], Mapping[str, Cost]]
    ) -> None:
        super().__init__(material)
        self._order, self._by_hand, self._costs = choices.order, len(set(choices.first)), costs
        self._heuristic = rule_of(material.compilation)
        self._rule = order_title(self._heuristic).lower()

    def __len__(self) -> int:
        return len(self.material.order) + 2

    def step(self, request: StepRequest) -> Step:
        if request.number == 0:
            return self._introduce(request.job)
        if request.number == self.summary:
            return self._conclude(request.job)
        return self._eliminate(request.number - 1, request.job)

    def _introduce(self, job: Job) -> Step:
        scores = self.material.compilation.candidates(0)
        strays = " The engine’s search may take another." * (self._order == ENGINE_ORDER)
        return Step(
            self.stage,
            "Choose an elimination order",
            "Take the nodes away one at a time, each after joining its neighbours to one another. "
            f"The order decides the cost. {self._rule.capitalize()} scores a node by "
            f"{RULES[self._heuristic]}, and takes the lowest.{strays}",
            Scene(filled_links(self.material, 0), scores=_score_texts(scores)),
            [self._cost_table(job)],
        )

    def _eliminate(self, turn: int, job: Job) -> Step:
        material = self.material
        variable, gone = material.order[turn], set(material.order[:turn])
        neighbours = material.compilation.neighbours(turn)
        scores = material.compilation.candidates(turn)
        fresh = set(material.fill_ins[turn])

        def mark_of(link: Link) -> Mark:
            if link.start in gone or link.end in gone:
                return Mark.FAINT
            if link[:2] in fresh:
                return Mark.CURRENT
            return Mark.INVOLVED if variable in link[:2] else Mark.PLAIN

        scene = Scene(
            [link._replace(mark=mark_of(link)) for link in filled_links(material, turn + 1)],
            marked(gone, Mark.FAINT) | marked(neighbours, Mark.INVOLVED) | {variable: Mark.CURRENT},
            _score_texts(scores),
            hulls=[Hull((variable, *neighbours), Mark.CURRENT)],
        )
        costs = [self._cost_table(job)] if turn < self._by_hand else []
        return Step(
            self.stage,
            f"Eliminate {material.names[variable]}",
            f"{self._reason(turn, scores)} {self._effect(turn, neighbours)}",
            scene,
            [*costs, self._candidate_table(variable, scores)],
            self._question(turn, scores),
        )

    def _reason(self, turn: int, scores: Mapping[int, float]) -> str:
        variable = self.material.order[turn]
        name, score, lowest = self.material.names[variable], scores[variable], min(scores.values())
        if turn < self._by_hand:
            return f"{name} is chosen by hand, with a {self._rule} score of {figure(score)}."
        if score > lowest:
            return f"The engine’s search takes {name}, though it scores {figure(score)}."
        if len(scores) == 1:
            return f"Only {name} is left."
        ties = sum(other == score for other in scores.values()) - 1
        tied = f", tied with {counted(ties, 'other')}" if ties else ""
        return f"{name} has the lowest {self._rule} score, {figure(score)}{tied}."

    def _effect(self, turn: int, neighbours: tuple[int, ...]) -> str:
        material, fill_ins = self.material, self.material.fill_ins[turn]
        if fill_ins:
            edges = listed(f"{material.names[a]}–{material.names[b]}" for a, b in fill_ins[:3])
            added = counted(len(fill_ins), "fill-in edge")
            joining = f"Joining its neighbours adds {added}{f': {edges}' * (len(fill_ins) <= 3)}."
        elif len(neighbours) > 1:
            joining = "Its neighbours are all joined already, so no edge is added."
        else:
            joining = f"It has {counted(len(neighbours), 'neighbour')} left, so no edge is added."
        formed = sorted([material.order[turn], *neighbours])
        cells = counted(material.cells_of(formed), "cell")
        return f"{joining} It forms the clique {material.braced(formed)}, of {cells}."

    def _question(self, turn: int, scores: Mapping[int, float]) -> Question | None:
        material, names = self.material, self.material.names
        variable, gone = material.order[turn], set(material.order[:turn])
        neighbours, fill_ins = material.compilation.neighbours(turn), material.fill_ins[turn]
        name, lowest = names[variable], min(scores.values())
        if not fill_ins and turn >= self._by_hand and scores[variable] == lowest:
            return question(
                f"Which of these may {self._rule} eliminate next?",
                [names[variable]],
                (names[other] for other, score in scores.items() if score > lowest),
            )
        links = [
            link._replace(mark=Mark.FAINT) if gone.intersection(link[:2]) else link
            for link in filled_links(material, turn)
        ]
        scene = Scene(links, marked(gone, Mark.FAINT) | {variable: Mark.CURRENT})
        if len(fill_ins) > _MOST_DRAWN:
            pairs = len(neighbours) * (len(neighbours) - 1) // 2
            return NumberQuestion(
                f"How many fill-in edges does eliminating {name} add?",
                len(fill_ins),
                f"{pairs:,} pairs of neighbours − {pairs - len(fill_ins):,} joined already",
                [(pairs, "That counts the pairs that are joined already.")],
                count=True,
                about=(variable, *neighbours),
                scene=scene,
            )

        def why_not(*ends: int) -> str:
            for end in ends:
                if end in gone or end == variable:
                    return f"{names[end]} is {'being' if end == variable else 'already'} eliminated"
                if end not in neighbours:
                    return f"{names[end]} is not a neighbour of {name}"
            return "they are joined already"

        return EdgeQuestion(
            f"{name} is eliminated next. Draw the fill-in edges, if it needs any.",
            Added.FILL_IN,
            names,
            {(min(p), max(p)): f"both are neighbours of {name}, and not joined" for p in fill_ins},
            why_not,
            scene=scene,
        )

    def _conclude(self, job: Job) -> Step:
        material, cost = self.material, Cost.of(self.material)
        return Step(
            self.stage,
            "The triangulated graph",
            f"The order {material.commas(material.order)} added "
            f"{counted(cost.fill_ins, 'fill-in edge')}. "
            "Every loop of four or more nodes now has a chord. The cliques will need "
            f"{counted(cost.cells, 'cell')} in all.",
            Scene(filled_links(material)),
            [self._cost_table(job)],
        )

    def _candidate_table(self, chosen: int, scores: Mapping[int, float]) -> Table:
        ranked = sorted(scores, key=lambda variable: (scores[variable], variable != chosen))
        shown = ranked[:MOST_CANDIDATES]
        if chosen not in shown:
            shown[-1] = chosen
        return Table(
            "Candidates",
            ["Node", f"{self._rule.capitalize()} score"],
            [[self.material.names[variable], figure(scores[variable])] for variable in shown],
            stressed=frozenset([shown.index(chosen)]),
            note=f"{len(shown)} of {len(ranked):,}." if len(shown) < len(ranked) else "",
        )

    def _cost_table(self, job: Job) -> Table:
        costs = {order_title(order): cost for order, cost in self._costs(job).items()}
        current = order_title(self._order)
        if self._by_hand:
            current = "By hand"
            costs[current] = Cost.of(self.material)
        searched = self._order == ENGINE_ORDER and not self._by_hand
        return Table(
            "What each order costs",
            ["Order", "Fill-ins", "Largest", "All cells"],
            [[title, *map(figure, cost)] for title, cost in costs.items()],
            stressed=frozenset([list(costs).index(current)]),
            note="The engine keeps the cheapest order that it finds." if searched else "",
        )


def _score_texts(scores: Mapping[int, float]) -> dict[int, str]:
    return {variable: figure(score) for variable, score in scores.items()}
