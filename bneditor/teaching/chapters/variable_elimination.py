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
from bneditor.teaching.methods.variable_elimination import Bucket, Buckets, factor_name
from bneditor.teaching.notation import Operator, Script, Term, equations, summed, times
from bneditor.teaching.panels import (
    asked_node,
    belief_question,
    factor_panels,
    normalising,
    posterior,
    range_text,
)
from bneditor.teaching.steps import Hull, Link, Mark, Place, Scene, Stage, Step, Table, question
from bneditor.teaching.tables import (
    MOST_ROWS,
    Column,
    Panel,
    belief_texts,
    marginal,
    number_text,
    product,
    worked_tables,
)
from bneditor.text import counted, figure, listed

_MOST_SPELT_OUT = 5


class VariableElimination(Chapter):
    stage = Stage.ELIMINATION

    def __init__(self, material: Material, query: int | None) -> None:
        super().__init__(material)
        query = asked_node(material) if query is None else query
        self.query, self.asked = query, (material.names[query], "")
        self._plan = Buckets(material, query)
        # A lone factor has nothing to be multiplied by.
        self._turns = [
            (work, turn)
            for turn, bucket in enumerate(self._plan.buckets)
            for work in (self._multiply, self._sum_out)[len(bucket.inputs) == 1 :]
        ]

    def __len__(self) -> int:
        return len(self._turns) + 2

    @cached_property
    def obstacle(self) -> str:
        return self.material.obstacle([bucket.variables for bucket in self._plan.buckets])

    def belief(self, variable: int, job: Job) -> Potential:
        plan = self._plan if variable == self.query else Buckets(self.material, variable)
        return plan.joint(job).normalised()

    def step(self, request: StepRequest) -> Step:
        if request.number == 0:
            step = self._introduce()
        elif request.number == self.summary:
            step = self._conclude(request.job)
        else:
            work, turn = self._turns[request.number - 1]
            step = work(turn, request.job)
        return replace(step, warning=self.material.clash or self.obstacle)

    def _introduce(self) -> Step:
        material, plan, name = self.material, self._plan, self.material.names[self.query]
        sentence = (
            f"To get the belief in {name} {given_text(material)}, start from "
            f"{counted(len(plan.relevant), 'table')}"
        )
        sentence += ", reduced by the findings" * bool(plan.fixed)
        if soft := self._names(range(len(plan.relevant), plan.given)):
            sentence += f", with the evidence in {soft}"
        if barren := sorted(set(range(len(material.names))) - set(plan.relevant)):
            sentence += (
                f", and leave out {material.listed(barren)}, since a table with no finding or "
                "query below it sums to 1"
            )
        over = range_text(material, (bucket.variable for bucket in plan.buckets))
        few = plan.given <= _MOST_SPELT_OUT
        factors = (
            self._product(range(plan.given)) if few else (Operator("Π", "i"), Script("φ", "i"))
        )
        joint = summed(over, factors)
        return Step(
            self.stage,
            f"Ask about {name}",
            f"{sentence}.",
            self._scene(0, {self.query: Mark.CURRENT}),
            [self._factor_table(0)],
            formula=equations((f"P({name}, e)", joint)),
        )

    def _multiply(self, turn: int, job: Job) -> Step:
        material, bucket = self.material, self._plan.buckets[turn]
        name = material.names[bucket.variable]
        made = factor_name(material, "ψ", turn, bucket.variables)
        tables = []
        if not self.obstacle:
            factors, panels = self._panels(bucket.inputs, job)
            result = product(material, "value", factors, bucket.variables)
            tables = worked_tables(material, [*panels, Panel(made, [result], Place.RIGHT)])
        return Step(
            self.stage,
            f"Multiply the factors of {name}",
            f"The {len(bucket.inputs):,} factors that mention {name} multiply into one over "
            f"{material.listed(bucket.variables)}, of "
            f"{counted(material.cells_of(bucket.variables), 'cell')}.",
            self._around(turn, bucket),
            tables,
            formula=equations((made, self._product(bucket.inputs))),
        )

    def _sum_out(self, turn: int, job: Job) -> Step:
        material, plan, bucket = self.material, self._plan, self._plan.buckets[turn]
        name, made = material.names[bucket.variable], plan.factors[bucket.output]
        whole, used = factor_name(material, "ψ", turn, bucket.variables), "the factors"
        if len(bucket.inputs) == 1:
            whole, used = self._names(bucket.inputs), "the only factor"
        tables = [self._factor_table(turn + 1)]
        if not self.obstacle:
            before = Column("value", plan.product(bucket, job))
            after = Panel(made.name, [marginal("value", before, made.variables)])
            tables = worked_tables(material, [Panel(whole, [before], Place.RIGHT), after])
        wrong = [bucket.variables, *(plan.factors[p].variables for p in bucket.inputs), ()]
        hulls = [Hull(made.variables, Mark.CURRENT)] if made.variables else []
        return Step(
            self.stage,
            f"Sum out {name}",
            f"Adding up over the states of {name} gives the marginal {made.name}, which takes the "
            f"place of {used} that mentioned {name}.",
            replace(self._scene(turn + 1, marked(made.variables, Mark.INVOLVED)), hulls=hulls),
            tables,
            question(
                f"Which variables does the factor have once {name} is summed out?",
                [material.braced(made.variables)],
                (material.braced(sorted(variables)) for variables in wrong),
            ),
            formula=equations((made.name, summed(name, whole))),
        )

    def _conclude(self, job: Job) -> Step:
        material, plan, name = self.material, self._plan, self.material.names[self.query]
        scene = self._scene(len(plan.buckets), {self.query: Mark.CURRENT})
        title, joint = f"The belief in {name}", f"P({name}, e)"
        formula = equations((joint, self._product(plan.left)), posterior(name))
        left = "the product of the factors that are" if plan.left[1:] else "the factor that is"
        sentence = f"Divide {left} left by its sum"
        if self.obstacle:
            return Step(self.stage, title, f"{sentence}.", scene, formula=formula)
        factors, panels = self._panels(plan.left, job)
        result = product(material, joint, factors, [self.query])
        if result.potential.all_zero:
            tables = worked_tables(material, [*panels, Panel("Product", [result], Place.RIGHT)])
            return Step(self.stage, "No belief", NO_BELIEFS, scene, tables)
        panels += normalising("The answer", [result], f"P({name} | e)")
        tables = worked_tables(material, panels)
        sentence += (
            f", P(evidence) = {number_text(result.potential.log_total)}, for the belief: "
            f"{', '.join(belief_texts(material, result.potential.normalised()))}."
        )
        asked = belief_question(name, tables)
        return Step(self.stage, title, sentence, scene, tables, asked, formula=formula)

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

    def _panels(self, indices: Sequence[int], job: Job) -> tuple[list[Column], list[Panel]]:
        plan = self._plan
        factors = [Column(plan.factors[at].name, plan.potential(at, job)) for at in indices]
        return factor_panels(self.material, factors)

    def _product(self, indices: Iterable[int]) -> Term:
        return times(self._plan.factors[index].name for index in indices)

    def _names(self, indices: Iterable[int]) -> str:
        return listed(self._plan.factors[index].name for index in indices)
