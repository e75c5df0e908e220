"""Triangulation, one elimination a step, with the costs of other orders beside it."""

from collections.abc import Callable, Collection, Mapping
from functools import cached_property

from bneditor.job import Job
from bneditor.teaching.chapters.chapter import (
    MOST_IN_FULL,
    Chapter,
    StepRequest,
    cells_formula,
    filled_links,
    marked,
)
from bneditor.teaching.choices import ENGINE_ORDER, RULES, SIMPLICIAL_FIRST, Choices, order_title
from bneditor.teaching.costs import Cost, rule_of
from bneditor.teaching.material import Material
from bneditor.teaching.notation import Operator, Term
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
_UNJOINED = "Y, Z ∈ nb(X), Y–Z ∉ E"
_WEIGHT: Term = ("|X| × ", Operator("Π", "Y ∈ nb(X)"), "|Y|")
_SCORES: dict[str, Term] = {
    "min-fill": f"|{{Y–Z : {_UNJOINED}}}|",
    "min-degree": "|nb(X)|",
    "min-weight": _WEIGHT,
    "weighted-min-fill": (Operator("Σ", _UNJOINED), "|Y| × |Z|"),
    SIMPLICIAL_FIRST: ("0 if nb(X) is complete, else ", _WEIGHT),
}


class Triangulation(Chapter):
    stage = Stage.TRIANGULATED

    def __init__(
        self, material: Material, choices: Choices, costs: Callable[[Job], Mapping[str, Cost]]
    ) -> None:
        super().__init__(material)
        self._order, self._by_hand, self._costs = choices.order, len(set(choices.first)), costs
        self._heuristic = rule_of(material.compilation)
        self._rule = order_title(self._heuristic).lower()

    @cached_property
    def _starts(self) -> list[int]:
        """The first turn of each step that eliminates, and then the number of turns."""
        fill_ins = self.material.fill_ins
        return [
            turn
            for turn in range(len(fill_ins))
            if len(fill_ins) <= MOST_IN_FULL
            or turn <= self._by_hand
            or fill_ins[turn]
            or fill_ins[turn - 1]
        ] + [len(fill_ins)]

    def __len__(self) -> int:
        return len(self._starts) + 1

    def eliminated_by(self, number: int) -> int:
        """How many variables are gone once a step is done."""
        return self._starts[min(number, len(self._starts) - 1)]

    def step(self, request: StepRequest) -> Step:
        if request.number == 0:
            return self._introduce(request.job)
        if request.number == self.summary:
            return self._conclude(request.job)
        start, stop = self._starts[request.number - 1 : request.number + 1]
        return self._eliminate(start, request.job) if stop == start + 1 else self._run(start, stop)

    def _introduce(self, job: Job) -> Step:
        scores = self.material.compilation.candidates(0)
        strays = ", though the engine’s search may take another" * (self._order == ENGINE_ORDER)
        return Step(
            self.stage,
            "Choose an elimination order",
            "Eliminating a node X joins its neighbours nb(X) to one another and takes X away; "
            f"{self._rule} scores a node by {RULES[self._heuristic]}, "
            f"and takes the lowest{strays}.",
            Scene(filled_links(self.material, 0), scores=_score_texts(scores)),
            [self._cost_table(job)],
            formula=("score(X) = ", _SCORES[self._heuristic]),
        )

    def _links_without(self, gone: Collection[int], turns: int) -> list[Link]:
        return [
            link._replace(mark=Mark.FAINT) if link.start in gone or link.end in gone else link
            for link in filled_links(self.material, turns)
        ]

    def _run(self, start: int, stop: int) -> Step:
        material = self.material
        gone, run = material.order[:start], material.order[start:stop]
        links = self._links_without(set(material.order[:stop]), stop)
        return Step(
            self.stage,
            f"Eliminate {len(run):,} simplicial nodes",
            f"When its turn comes, each of {material.listed(run)} is simplicial: its neighbours "
            "are all joined already, so it needs no fill-in edge.",
            Scene(links, marked(gone, Mark.FAINT) | marked(run, Mark.CURRENT)),
            formula="nb(X) is complete  ⇒  fill-in(X) = ∅",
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
            f"{self._reason(turn, scores)}, and {self._effect(turn, neighbours)}.",
            scene,
            [*costs, self._candidate_table(variable, scores)],
            self._question(turn, scores),
            formula=clique_formula(material, turn),
        )

    def _reason(self, turn: int, scores: Mapping[int, float]) -> str:
        variable = self.material.order[turn]
        name, score, lowest = self.material.names[variable], scores[variable], min(scores.values())
        if turn < self._by_hand:
            return f"{name} is chosen by hand, with a {self._rule} score of {figure(score)}"
        if score > lowest:
            return f"The engine’s search takes {name}, though it scores {figure(score)}"
        if len(scores) == 1:
            return f"Only {name} is left"
        ties = sum(other == score for other in scores.values()) - 1
        tied = f", tied with {counted(ties, 'other')}" if ties else ""
        return f"{name} has the lowest {self._rule} score, {figure(score)}{tied}"

    def _effect(self, turn: int, neighbours: tuple[int, ...]) -> str:
        material, fill_ins = self.material, self.material.fill_ins[turn]
        if fill_ins:
            edges = listed(f"{material.names[a]}–{material.names[b]}" for a, b in fill_ins[:3])
            added = counted(len(fill_ins), "fill-in edge")
            return f"joining its neighbours adds {added}{f': {edges}' * (len(fill_ins) <= 3)}"
        if len(neighbours) > 1:
            return "its neighbours are all joined already, so no edge is added"
        return f"it has {counted(len(neighbours), 'neighbour')} left, so no edge is added"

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
        links = self._links_without(gone, turn)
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
            f"With {counted(cost.fill_ins, 'fill-in edge')}, every loop of four or more nodes has "
            f"a chord, and this order’s width of {cost.width} is only an upper bound on the "
            "treewidth, which is the least width of any order.",
            Scene(filled_links(material)),
            [self._cost_table(job)],
            formula=(
                "treewidth ≤ width = ",
                Operator("max", "C"),
                f"|C| − 1 = {cost.width + 1} − 1 = {cost.width}",
            ),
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
        return Table(
            "What each order costs",
            ["Order", "Fill-ins", "Width", "Largest", "All cells"],
            [[title, *map(figure, (c.fill_ins, c.width, *c[1:]))] for title, c in costs.items()],
            stressed=frozenset([list(costs).index(current)]),
            note=f"So the treewidth is at most {min(cost.width for cost in costs.values())}.",
        )


def clique_formula(material: Material, turn: int) -> Term:
    """The clique that an elimination forms, and its cells."""
    variable = material.order[turn]
    formed, name = (
        sorted([variable, *material.compilation.neighbours(turn)]),
        material.names[variable],
    )
    return f"{{{name}}} ∪ nb({name}) = {material.braced(formed)},  ", cells_formula(
        material, formed
    )


def _score_texts(scores: Mapping[int, float]) -> dict[int, str]:
    return {variable: figure(score) for variable, score in scores.items()}
