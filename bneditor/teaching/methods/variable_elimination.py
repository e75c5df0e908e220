"""Variable elimination (Zhang and Poole, 1994) for one query, in the compiler's order."""

from collections.abc import Sequence
from typing import NamedTuple

from bneditor.job import Job
from bneditor.model.graph import reach
from bneditor.teaching.material import Material, Potential
from bneditor.teaching.trees import adjacency


class NamedScope(NamedTuple):
    name: str
    variables: tuple[int, ...]


class Bucket(NamedTuple):
    """The factors that mention a variable when its turn comes."""

    variable: int
    inputs: list[int]
    """Indices into `Buckets.factors`."""
    variables: tuple[int, ...]
    """Of their product, with `variable` last."""
    output: int


def factor_name(material: Material, letter: str, turn: int, variables: Sequence[int]) -> str:
    """Such as "τ₂(lung, either)", as Koller and Friedman (2009) write it."""
    symbol = letter + str(turn + 1).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))
    return f"{symbol}({material.commas(variables)})" if variables else symbol


class Buckets:
    """The plan is made at once, from the variables alone. Numbers are worked out on demand."""

    def __init__(self, material: Material, query: int) -> None:
        self._lesson, self.query = material, query
        parents = adjacency(len(material.names), [])
        for parent, child in material.live_arcs:
            parents[child].append(parent)
        self.relevant = sorted(reach([query, *material.evidence], parents.__getitem__))
        """The query, the findings and their ancestors. All other tables sum to 1."""
        self.fixed = {v: state for v, state in material.observed.items() if v != query}
        self._soft = [variable for variable in material.evidence if variable not in self.fixed]
        """The findings that are factors of their own: likelihoods, and any on the query."""
        self.factors = [
            NamedScope(
                material.table_name(v, self.fixed),
                tuple(u for u in (*parents[v], v) if u not in self.fixed),
            )
            for v in self.relevant
        ] + [NamedScope(f"e({material.names[v]})", (v,)) for v in self._soft]
        self.given = len(self.factors)
        """How many factors there are at the start."""
        self.buckets = self._plan()
        used = {index for bucket in self.buckets for index in bucket.inputs}
        self.left = [index for index in range(len(self.factors)) if index not in used]
        self._made: list[Potential] = []

    def potential(self, index: int, job: Job) -> Potential:
        material = self._lesson
        if index < len(self.relevant):
            return material.table(self.relevant[index]).reduce(self.fixed)
        if index < self.given:
            return material.evidence[self._soft[index - len(self.relevant)]]
        while len(self._made) <= index - self.given:
            job.report("Eliminating variables", len(self._made), index - self.given + 1)
            bucket = self.buckets[len(self._made)]
            self._made.append(self.product(bucket, job).marginal(bucket.variables[:-1]))
        return self._made[index - self.given]

    def product(self, bucket: Bucket, job: Job) -> Potential:
        inputs = [self.potential(index, job) for index in bucket.inputs]
        return self._lesson.product(bucket.variables, inputs)

    def joint(self, job: Job) -> Potential:
        """P(query, evidence)."""
        left = [self.potential(index, job) for index in self.left]
        return self._lesson.product([self.query], left)

    def _plan(self) -> list[Bucket]:
        summed = set(self.relevant) - set(self.fixed) - {self.query}
        order = [variable for variable in self._lesson.order if variable in summed]
        turns = {variable: turn for turn, variable in enumerate(order)}
        waiting: list[list[int]] = [[] for _ in order]

        def enqueue(index: int) -> None:
            if due := [turns[v] for v in self.factors[index].variables if v in turns]:
                waiting[min(due)].append(index)

        for index in range(self.given):
            enqueue(index)
        buckets = []
        for turn, (variable, inputs) in enumerate(zip(order, waiting, strict=True)):
            rest = sorted(
                {v for index in inputs for v in self.factors[index].variables} - {variable}
            )
            name = factor_name(self._lesson, "τ", turn, rest)
            buckets.append(Bucket(variable, inputs, (*rest, variable), len(self.factors)))
            self.factors.append(NamedScope(name, tuple(rest)))
            enqueue(len(self.factors) - 1)
        return buckets
