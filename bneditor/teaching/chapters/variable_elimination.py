"""Variable elimination for one query: multiply the factors of a variable, then sum it out."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations

from bneditor.job import Job
from bneditor.teaching.chapters.chapter import (
    NO_BELIEFS,
    Chapter,
    StepRequest,
    given_text,
    marked,
    node_findings,
)
from bneditor.teaching.material import Material, Potential
from bneditor.teaching.methods.variable_elimination import Bucket, Buckets
from bneditor.teaching.steps import Hull, Link, Mark, Scene, Stage, Step, Table, question
from bneditor.teaching.tables import MOST_ROWS, belief_texts, potential_table
from bneditor.text import MOST_LISTED, counted, figure, listed, probability_text


class VariableElimination(Chapter):
    stage = Stage.ELIMINATION

    def __init__(self, material: Material, query: int | None) -> None:
        super().__init__(material)
        if query is None:
            nodes = range(len(material.network))
            query = max(nodes, key=lambda node: (node not in material.known, node))
        self.query, self.asked = query, (material.names[query], "")
        self._plan = Buckets(material, query)

    def __len__(self) -> int:
        return 2 * len(self._plan.buckets) + 2

    @cached_property
    def obstacle(self) -> str:
        return self.material.obstacle([bucket.variables for bucket in self._plan.buckets])

    def belief(self, variable: int, job: Job) -> Potential:
        plan = self._plan if variable == self.query else Buckets(self.material, variable)
        return plan.joint(job).normalised()

    def step(self, request: StepRequest) -> Step:
        turn, summing = divmod(request.number - 1, 2)
        if request.number == 0:
            step = self._introduce()
        elif request.number == self.summary:
            step = self._conclude(request.job)
        else:
            step = (self._sum_out if summing else self._multiply)(turn, request.job)
        return replace(step, warning=self.material.clash or self.obstacle)

    def _introduce(self) -> Step:
        material, plan, name = self.material, self._plan, self.material.names[self.query]
        sentence = (
            f"To get the belief in {name} {given_text(material)}, start from "
            f"{counted(len(plan.relevant), 'table')}"
        )
        sentence += ", reduced by the findings" * bool(plan.fixed)
        if soft := self._names(range(len(plan.relevant), plan.given)):
            sentence += f", and the evidence in {soft}"
        sentence += "."
        if barren := sorted(set(range(len(material.names))) - set(plan.relevant)):
            sentence += (
                f" Leave out {material.listed(barren)}: with no "
                "finding or query below, such a table "
                "sums to 1."
            )
        scene = self._scene(0, {self.query: Mark.CURRENT})
        return Step(self.stage, f"Ask about {name}", sentence, scene, [self._factor_table(0)])

    def _multiply(self, turn: int, job: Job) -> Step:
        material, plan, bucket = self.material, self._plan, self._plan.buckets[turn]
        name, inputs = material.names[bucket.variable], self._names(bucket.inputs)
        cells = counted(material.cells_of(bucket.variables), "cell")
        size = f"{material.listed(bucket.variables)}, of {cells}"
        tables = []
        if len(bucket.inputs) == 1:
            sentence = f"Only {inputs} mentions {name}, so there is nothing to multiply it by."
        else:
            sentence = f"{inputs} mention {name}. Their product is a factor over {size}."
        if not self.obstacle:
            tables = self._named_tables(bucket.inputs, job)
            if len(bucket.inputs) > 1:
                tables.append(self._table("Product", plan.product(bucket, job)))
        return Step(
            self.stage,
            f"Gather the factors of {name}",
            sentence,
            self._around(turn, bucket),
            tables,
        )

    def _sum_out(self, turn: int, job: Job) -> Step:
        material, plan, bucket = self.material, self._plan, self._plan.buckets[turn]
        name, made = material.names[bucket.variable], plan.factors[bucket.output]
        tables = [self._factor_table(turn + 1)]
        if not self.obstacle:
            tables = [
                self._table("Before the sum", plan.product(bucket, job)),
                self._table(made.name, plan.potential(bucket.output, job)),
            ]
        wrong = [bucket.variables, *(plan.factors[p].variables for p in bucket.inputs), ()]
        hulls = [Hull(made.variables, Mark.CURRENT)] if made.variables else []
        return Step(
            self.stage,
            f"Sum out {name}",
            f"Add up over the states of {name}. The result, {made.name}, takes the place of "
            f"{self._names(bucket.inputs)}, and no factor mentions {name} any more.",
            replace(self._scene(turn + 1, marked(made.variables, Mark.INVOLVED)), hulls=hulls),
            tables,
            question(
                f"Which variables does the factor have once {name} is summed out?",
                [material.braced(made.variables)],
                (material.braced(sorted(variables)) for variables in wrong),
            ),
        )

    def _conclude(self, job: Job) -> Step:
        material, plan, name = self.material, self._plan, self.material.names[self.query]
        scene = self._scene(len(plan.buckets), {self.query: Mark.CURRENT})
        left = self._names(plan.left)
        sentence = (
            f"Multiplying what is left, {left}, gives"
            if plan.left[1:]
            else f"What is left, {left}, is"
        )
        sentence += f" P({name}, evidence)."
        if self.obstacle:
            return Step(self.stage, f"The belief in {name}", sentence, scene)
        joint = plan.joint(job)
        if joint.all_zero:
            return Step(self.stage, "No belief", NO_BELIEFS, scene, [self._table("Product", joint)])
        belief = joint.normalised()
        return Step(
            self.stage,
            f"The belief in {name}",
            f"{sentence} Divide by its sum, P(evidence) = {probability_text(joint.log_total, 7)}, "
            f"for the belief: {', '.join(belief_texts(material, belief))}.",
            scene,
            [
                *self._named_tables(plan.left, job),
                potential_table(material, "The answer", {"product": joint, "belief": belief}),
            ],
        )

    def _around(self, turn: int, bucket: Bucket) -> Scene:
        marks = marked(bucket.variables, Mark.INVOLVED) | {bucket.variable: Mark.CURRENT}
        return replace(self._scene(turn, marks), hulls=[Hull(bucket.variables, Mark.CURRENT)])

    def _scene(self, done: int, marks: dict[int, Mark]) -> Scene:
        """Two variables are joined while some factor mentions both."""
        plan = self._plan
        scopes = [plan.factors[index].variables for index in self._in_play(done)]
        pairs = {pair for scope in scopes for pair in combinations(sorted(scope), 2)}
        out = set(range(len(self.material.names))).difference(*scopes)
        links = [Link(*arc, Mark.FAINT) for arc in self.material.arcs if out.intersection(arc)]
        links += [Link(*pair) for pair in sorted(pairs)]
        marks = marked(out, Mark.FAINT) | marks
        return Scene(links, marks, {self.query: "?"}, node_findings(self.material))

    def _in_play(self, done: int) -> list[int]:
        used = {index for bucket in self._plan.buckets[:done] for index in bucket.inputs}
        return [index for index in range(self._plan.given + done) if index not in used]

    def _factor_table(self, done: int) -> Table:
        factors = [self._plan.factors[index] for index in self._in_play(done)]
        return Table(
            "Factors",
            ["Factor", "Cells"],
            [[name, figure(self.material.cells_of(scope))] for name, scope in factors[-MOST_ROWS:]],
            note=f"{MOST_ROWS} of {len(factors):,}." if len(factors) > MOST_ROWS else "",
        )

    def _named_tables(self, indices: Sequence[int], job: Job) -> list[Table]:
        """The tables of the factors that `_names` spells out."""
        plan = self._plan
        named = indices if len(indices) <= MOST_LISTED else indices[: MOST_LISTED - 1]
        return [
            self._table(plan.factors[index].name, plan.potential(index, job)) for index in named
        ]

    def _names(self, indices: Iterable[int]) -> str:
        return listed(self._plan.factors[index].name for index in indices)

    def _table(self, title: str, potential: Potential) -> Table:
        return potential_table(self.material, title, {"value": potential})
