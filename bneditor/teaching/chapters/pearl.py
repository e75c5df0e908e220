"""Pearl's messages. Where there are loops, they pass once for each case of a loop cutset."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice

import numpy as np

from bneditor.job import Job
from bneditor.teaching.chapters.chapter import (
    NO_BELIEFS,
    Chapter,
    StepRequest,
    given_text,
    marked,
    node_findings,
)
from bneditor.teaching.chapters.pearl_node import PearlNode
from bneditor.teaching.material import Material, Potential
from bneditor.teaching.methods.pearl import (
    Conditioning,
    cut_by_evidence,
    find_loop,
    loop_cutset,
    most_cases,
    nodes_to_merge,
    uncut_arcs,
)
from bneditor.teaching.notation import Operator, Script, equations, summed, times
from bneditor.teaching.panels import asked_node, few, normalising, posterior
from bneditor.teaching.steps import Link, Mark, Place, Scene, Stage, Step
from bneditor.teaching.tables import (
    Column,
    Panel,
    belief_table,
    marginal,
    number_text,
    product,
    worked_tables,
)
from bneditor.text import counted, listed, with_commas

MOST_MESSAGE_STEPS = 60
"""With more messages than this over all cases, only one case goes message by message."""
MOST_CASES_SHOWN = 6
_MOST_ROOTS = 2
_NO_PART = 1e-12
"""A factor whose log is nearer to 0 than this is 1, but for rounding."""
_BELIEF = "BEL(X)", "α π(X) λ(X)"


class Pearl(Chapter):
    stage = Stage.PEARL

    def __init__(self, material: Material, first: Sequence[int]) -> None:
        super().__init__(material)
        self._known = cut_by_evidence(material)
        self._arcs = uncut_arcs(material, set(self._known))
        self.loop = find_loop(len(material.names), self._arcs)
        """One that the findings leave uncut."""
        start = list(dict.fromkeys([*self._known, *(first if self.loop else ())]))
        cutset = loop_cutset(material, start, most_cases(material))
        self._cases = None if cutset is None else Conditioning(material, cutset)
        self._chosen = [node for node in cutset or () if node not in self._known]

    def __len__(self) -> int:
        return len(self._plan)

    @cached_property
    def obstacle(self) -> str:
        if self._cases is None:
            return (
                f"The cutset found for these loops has more than the {most_cases(self.material):,} "
                "cases that are worked through for a network of this size."
            )
        return self.material.obstacle(self.material.scopes)

    def belief(self, variable: int, job: Job) -> Potential:
        assert self._cases is not None
        return self._cases.belief(variable, job)

    @cached_property
    def _plan(self) -> list[Callable[[StepRequest], Step]]:
        plan: list[Callable[[StepRequest], Step]] = [self._show_loop] if self.loop else []
        plan.append(self._introduce)
        if (cases := self._cases) is None or self.obstacle:
            return plan
        count, tree, detailed = len(cases.cases), cases.polytree, [0]
        messages = [number for number, pair in enumerate(tree.schedule) if pair not in tree.idle]
        if self.loop:
            # A case of weight 0 has no messages worth following.
            tried = () if self.material.clash else range(count)
            possible = (case for case in tried if cases.is_possible(case, Job()))
            brief = count * len(messages) <= MOST_MESSAGE_STEPS
            detailed = list(islice(possible, count if brief else 1))
        for case in range(count) if count <= MOST_CASES_SHOWN else detailed:
            if case in detailed:
                plan += (partial(self._at_node, cases, case, number) for number in messages)
            if self.loop or self.material.evidence:
                plan.append(partial(self._weigh, cases, case))
            if not self.material.clash and (not self.loop or cases.is_possible(case, Job())):
                plan.append(partial(self._at_node, cases, case, None))
        if self.loop and not self.material.clash:
            plan.append(partial(self._mix, cases))
        return [*plan, partial(self._conclude, cases)]

    def step(self, request: StepRequest) -> Step:
        step = self._plan[request.number](request)
        return replace(step, warning=self.material.clash or self.obstacle)

    def _at_node(
        self, cases: Conditioning, case: int, message: int | None, request: StepRequest
    ) -> Step:
        """The step of a message, or else that of a belief."""
        worked, scene = cases.messages(case, request.job), self._scene(case)
        at = partial(PearlNode, self.material, cases.polytree, worked)
        if message is None:
            step = at(asked_node(self.material, request.selected)).belief_step(scene)
        else:
            step = at(*cases.polytree.schedule[message]).message_step(message, scene)
        return replace(step, title=f"Case {case + 1}: " * bool(self.loop) + step.title)

    def _show_loop(self, request: StepRequest) -> Step:
        material, loop, scene = self.material, self.loop, self._scene(None, self._known)
        edges = {frozenset(pair) for pair in zip(loop, [*loop[1:], loop[0]], strict=True)}
        links = [
            link._replace(mark=Mark.CURRENT) if frozenset(link[:2]) in edges else link
            for link in scene.links
        ]
        merge = offered_merge(material)
        merging = f", or merge {listed(merge)} into one node" if merge else ""
        return Step(
            self.stage,
            "A loop stops Pearl’s messages",
            f"{material.listed(loop)} form a loop, round which the same evidence could be counted "
            f"twice, so condition on a loop cutset{merging}.",
            replace(scene, links=links, marks=marked(loop, Mark.INVOLVED)),
            merge=merge,
            formula=("P(X | e) = ", summed("cases c", "P(X | c, e) · P(c | e)")),
        )

    def _introduce(self, request: StepRequest) -> Step:
        material, cases, title = self.material, self._cases, "Pearl’s messages"
        scene = replace(self._scene(None), marks=marked(self._chosen, Mark.CURRENT))
        if cases is None:
            sentence = (
                "Each node of a cutset multiplies the number of cases, which is why a network with "
                "many loops is compiled into a junction tree instead."
            )
            return Step(self.stage, "Too many cases", sentence, scene)
        if self.loop:
            title, count = f"Condition on {material.listed(self._chosen)}", len(cases.cases)
            sentence = f"In each of {counted(count, 'case')}"
            sentence += " (not all are shown)" * (count > MOST_CASES_SHOWN)
            cut = material.listed([*self._known, *self._chosen])
            sentence += f" the state of {cut} is fixed, which cuts the faint arcs and every loop"
        elif len(self._arcs) < len(material.arcs):
            sentence = "With the faint arcs cut by what is known, the network is singly connected"
        else:
            sentence = "The network is singly connected"
        sentence += ", so a π message can go down each arc and a λ message up"
        if idle := len(cases.polytree.idle):
            sentence += f", skipping {counted(idle, 'λ message')} of all ones"
        pi = summed(
            "U", ("P(X | U) ", Operator("Π", "i"), Script("π", "X"), "(", Script("U", "i"), ")")
        )
        lambda_ = "e(X) ", Operator("Π", "children Y"), Script("λ", "Y"), "(X)"
        formula = equations(("π(X)", pi), ("λ(X)", lambda_), _BELIEF)
        return Step(self.stage, title, f"{sentence}.", scene, formula=formula)

    def _weigh(self, cases: Conditioning, case: int, request: StepRequest) -> Step:
        material, worked = self.material, cases.messages(case, request.job)
        title, event, sentence = "The probability of the evidence", "e", "P(evidence)"
        if self.loop:
            states = with_commas(material.assignment(v, worked.case[v]) for v in self._chosen)
            title = f"Case {case + 1} of {len(cases.cases):,}: {states}"
            event, sentence = states + ", e" * bool(material.evidence), "This case’s weight"
            if not cases.is_possible(case, request.job):
                sentence = f"{states} can’t occur {given_text(material)}, so its weight is 0."
                return Step(self.stage, title, sentence, self._scene(case))
        panels: list[Panel] = []
        sums: list[Column] = []
        scaled = []
        for root in cases.polytree.roots:
            name = material.names[root]
            parts = [Column("π", worked.pi(root)), Column("λ", worked.lambda_(root))]
            joint = product(material, "π · λ", parts, [root])
            total = marginal(Script("Z", name), joint)
            if abs(total.potential.log_total) > _NO_PART or not sums:
                shown = len(panels) < _MOST_ROOTS
                panels += [Panel(f"At {name}", [*parts, joint])] * shown
                sums.append(total if shown else Column(total.heading, total.potential))
        for pair, log in worked.log_divisors.items():
            if abs(log) > _NO_PART:
                symbol = Script("Z", "→".join(material.names[each] for each in pair))
                scaled.append(Column(symbol, Potential((), np.array(log))))
        factors = few(material, sums + scaled)
        weight = product(material, "product", factors, ())
        panels.append(Panel(f"P({event})", [*factors, weight], Place.BELOW))
        sentence += " is the sum Z of π · λ at one node"
        sentence += " of each connected part, all multiplied" * (len(cases.polytree.roots) > 1)
        sentence += ", times the sums that divided the π messages on the way in" * bool(scaled)
        formula = equations(
            (f"P({event})", times(each.heading for each in sums + scaled)),
            (Script("Z", "X"), summed("X", "π(X) λ(X)")),
        )
        tables = worked_tables(material, panels)
        return Step(self.stage, title, f"{sentence}.", self._scene(case), tables, formula=formula)

    def _mix(self, cases: Conditioning, request: StepRequest) -> Step:
        material, node = self.material, asked_node(self.material, request.selected)
        name, chosen = material.names[node], tuple(self._chosen)
        scope, tables = tuple(dict.fromkeys([*chosen, node])), []
        if not material.obstacle([scope]):
            weights = np.full([material.sizes[v] for v in chosen], -np.inf)
            beliefs = np.full([material.sizes[v] for v in scope], -np.inf)
            for number, case in enumerate(cases.cases):
                worked, at = cases.messages(number, request.job), tuple(case[v] for v in chosen)
                weights[at] = worked.log_weight
                if worked.log_weight > -np.inf:
                    beliefs[at] = 0 if node in chosen else worked.belief(node).values
            weight = Column("P(c, e)", Potential(chosen, weights))
            belief = Column("BEL", Potential(scope, beliefs))
            weighted = product(material, "product", [belief, weight], scope)
            joint = marginal(f"P({name}, e)", weighted, [node])
            panels = [Panel("Weights", [weight], Place.BELOW), Panel("Cases", [belief, weighted])]
            panels += normalising("Mixture", [joint], f"P({name} | e)")
            tables = worked_tables(material, panels)
        mixture = summed("cases c", (Script("BEL", "c"), f"({name}) · P(c, e)"))
        return Step(
            self.stage,
            "Mix the cases",
            f"Each case’s belief in {name} counts by the weight of that case, and the total is "
            "divided by its sum.",
            self._scene(None),
            tables,
            subject=name,
            formula=equations((f"P({name}, e)", mixture), posterior(name)),
        )

    def _conclude(self, cases: Conditioning, request: StepRequest) -> Step:
        material, scene = self.material, self._scene(None)
        total = float(np.logaddexp.reduce(cases.log_weights(request.job)))
        if total == -np.inf:
            return Step(self.stage, "No beliefs", NO_BELIEFS, scene)
        belief = partial(self.belief, job=request.job)
        mixture = "P(X | e) ∝ ", summed("cases c", (Script("BEL", "c"), "(X) · P(c, e)"))
        how = (
            "the weighted mean of those in the cases"
            if self.loop
            else "its π times its λ, scaled to sum to 1"
        )
        return Step(
            self.stage,
            "The beliefs",
            f"Each node’s belief {given_text(material)} is {how}, and "
            f"P(evidence) = {number_text(total)}.",
            scene,
            [belief_table(material, "Beliefs", belief, request.selected)],
            formula=mixture if self.loop else equations(_BELIEF),
        )

    def _scene(self, case: int | None, cutset: Sequence[int] | None = None) -> Scene:
        material, cases = self.material, self._cases
        kept = set(
            uncut_arcs(material, {*self._known, *self._chosen} if cutset is None else cutset)
        )
        links = [
            Link(*arc, Mark.PLAIN if arc in kept else Mark.FAINT, True) for arc in material.arcs
        ]
        findings = node_findings(material)
        if cases and case is not None:
            findings |= {
                v: f"case: {material.states(v)[cases.cases[case][v]]}" for v in self._chosen
            }
        return Scene(links, findings=findings)


def offered_merge(material: Material) -> tuple[str, ...]:
    """The nodes that the chapter's first step offers to merge."""
    loop = find_loop(len(material.names), uncut_arcs(material, set(cut_by_evidence(material))))
    return tuple(material.names[node] for node in nodes_to_merge(material, loop))
