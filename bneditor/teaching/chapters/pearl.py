"""Pearl's messages. Where there are loops, they pass once for each case of a loop cutset."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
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
from bneditor.teaching.material import Material, Potential
from bneditor.teaching.methods.pearl import (
    Conditioning,
    PearlMessages,
    Polytree,
    cut_by_evidence,
    find_loop,
    loop_cutset,
    most_cases,
    nodes_to_merge,
    uncut_arcs,
)
from bneditor.teaching.steps import Link, Mark, Message, Scene, Stage, Step, Table, question
from bneditor.teaching.tables import (
    MOST_ROWS,
    SUMMARY_ROWS,
    belief_table,
    log_percent_texts,
    number_text,
    potential_table,
)
from bneditor.text import counted, listed, probability_text, with_commas

MOST_MESSAGE_STEPS = 60
"""With more messages than this over all cases, only one case goes message by message."""
_MOST_LAMBDA_COLUMNS = 4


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
        """With loops, one step shows a loop first, and one mixes the cases last."""
        return 1 + len(self._plan) + (1 + bool(self._plan) if self.loop else 0)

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
    def _plan(self) -> list[tuple[int, int | None]]:
        """The steps after the introduction: a case, and a message or None for its result."""
        if (cases := self._cases) is None or self.obstacle:
            return []
        count, messages = len(cases.cases), len(cases.polytree.schedule)
        detailed = {0}
        if self.loop:
            # A case of weight 0 has no messages worth following.
            tried = () if self.material.clash else range(count)
            possible = (case for case in tried if cases.is_possible(case, Job()))
            detailed = set(islice(possible, count if count * messages <= MOST_MESSAGE_STEPS else 1))
        return [
            (case, message)
            for case in range(count)
            for message in [*range(messages * (case in detailed)), None]
        ]

    def step(self, request: StepRequest) -> Step:
        return replace(self._step(request), warning=self.material.clash or self.obstacle)

    def _step(self, request: StepRequest) -> Step:
        number = request.number - bool(self.loop)
        if number < 0:
            return self._show_loop()
        if number == 0 or self._cases is None:
            return self._introduce()
        if self.loop and request.number == self.summary:
            return self._conclude(self._cases, request)
        case, message = self._plan[number - 1]
        if message is None:
            return self._weigh(self._cases, case, request)
        worked = self._cases.messages(case, request.job)
        step = _message_step(
            self.material, self._cases.polytree, worked, message, self._scene(case)
        )
        prefix = f"Case {case + 1}: " if self.loop else ""
        return replace(step, title=prefix + step.title)

    def _show_loop(self) -> Step:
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
            f"twice. To get rid of this loop, condition on a loop cutset{merging}.",
            replace(scene, links=links, marks=marked(loop, Mark.INVOLVED)),
            merge=merge,
        )

    def _introduce(self) -> Step:
        material, cases, title = self.material, self._cases, "Pearl’s messages"
        known = ""
        if self._known:
            known = (
                f"The state of {material.listed(self._known)} is known, so the arcs that lead on "
                "from there can be cut. "
            )
        rules = (
            "Along each arc a π message goes down to the child, and a λ message up to the parent."
        )
        if cases is None:
            title = "Too many cases"
            sentence = (
                "Each node of a cutset multiplies the number of cases. This is why a network with "
                "many loops is compiled into a junction tree instead."
            )
        elif self.loop:
            title = f"Condition on {material.listed(self._chosen)}"
            sentence = (
                f"{known}Fixing {material.listed(self._chosen)} cuts the arcs out of "
                f"{'them' if self._chosen[1:] else 'it'}, and no loop is left. That makes "
                f"{counted(len(cases.cases), 'case')} to work through. {rules}"
            )
        else:
            whole = len(self._arcs) == len(material.arcs)
            sentence = (
                f"{known}{'The network' if whole else 'Without the faint arcs, the network'} is "
                f"singly connected, so its nodes can pass messages themselves. {rules} A node "
                "sends once it has heard from all its other neighbours."
            )
        marks = marked(self._chosen, Mark.CURRENT)
        return Step(self.stage, title, sentence, replace(self._scene(None), marks=marks))

    def _weigh(self, cases: Conditioning, case: int, request: StepRequest) -> Step:
        material, worked = self.material, cases.messages(case, request.job)
        weight = probability_text(worked.log_weight)
        sentence = "Each node’s belief is its π times its λ, scaled to sum to 1."
        if self.loop:
            states = with_commas(material.assignment(v, worked.case[v]) for v in self._chosen)
            title = f"Case {case + 1} of {len(cases.cases):,}: {states}"
            evidence = ", evidence" if material.evidence else ""
            sentence += f" This case’s weight is P({states}{evidence}) = {weight}."
            impossible = f"{states} can’t occur {given_text(material)}, so this case’s weight is 0."
        else:
            title, impossible = "All messages have passed", NO_BELIEFS
            given = "The findings have" if material.evidence else "With no findings,"
            sentence += f" {given} P(evidence) = {weight}."
        if not cases.is_possible(case, request.job):
            return Step(self.stage, title, impossible, self._scene(case))
        name = "Beliefs in this case" if self.loop else "Beliefs"
        beliefs = belief_table(material, name, worked.belief, request.selected)
        return Step(self.stage, title, sentence, self._scene(case), [beliefs])

    def _conclude(self, cases: Conditioning, request: StepRequest) -> Step:
        material, scene = self.material, self._scene(None)
        logs = cases.log_weights(request.job)
        if (total := float(np.logaddexp.reduce(logs))) == -np.inf:
            return Step(self.stage, "No beliefs", NO_BELIEFS, scene)
        beliefs = belief_table(
            material, "Beliefs", lambda v: self.belief(v, request.job), request.selected
        )
        shares = log_percent_texts(np.subtract(logs, total))
        shown, note = list(range(len(logs))), ""
        if len(logs) > MOST_ROWS:
            shown = sorted(shown, key=lambda case: -logs[case])[:SUMMARY_ROWS]
            note = f"The {SUMMARY_ROWS} heaviest of {len(logs):,} cases."
        rows = [
            [
                with_commas(material.states(v)[cases.cases[case][v]] for v in self._chosen),
                number_text(logs[case]),
                shares[case],
            ]
            for case in shown
        ]
        return Step(
            self.stage,
            "Mix the cases",
            f"The weights sum to P(evidence) = {probability_text(total, 7)}. Each "
            f"case’s beliefs count by its share of that, which gives those {given_text(material)}.",
            scene,
            [
                Table("Cases", [material.commas(self._chosen), "Weight", "Share"], rows, note=note),
                beliefs,
            ],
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


def _message_step(
    material: Material, polytree: Polytree, worked: PearlMessages, number: int, backdrop: Scene
) -> Step:
    *earlier, current = (
        Message(*pair, "π" if pair in polytree.downward else "λ")
        for pair in polytree.schedule[: number + 1]
    )
    sender, receiver, kind, _ = current
    source, target = material.names[sender], material.names[receiver]
    title, table = f"{kind} from {source} to {target}", worked.table(sender)
    parents = [parent for parent in table.scope[:-1] if parent != receiver]
    children = [child for parent, child in polytree.arcs if parent == sender and child != receiver]
    sources, lambdas = _lambda_inputs(material, worked, sender, children)
    pis = f"the π from {material.listed(parents)}"
    tables = [
        potential_table(
            material, material.table_name(sender, worked.fixed_parents(sender)), {"P": table}
        ),
        *(
            potential_table(
                material,
                f"π from {material.names[each]} to {source}",
                {"π": worked.sent[each, sender]},
            )
            for each in parents
        ),
    ]
    message = worked.sent[sender, receiver]
    if kind == "π":
        own = f"its table times {pis}, summed down to {source}" if parents else "its table"
        scaled = "is all 0, as the findings clash" if message.all_zero else "is scaled to sum to 1"
        sentence = (
            f"{source} tells its child {target} how probable its own states are, leaving out "
            f"{target}’s side. Its π is {own}. "
        )
        sentence += f"That, times {sources}, {scaled}." if sources else "That is the message."
        columns = {"π": worked.pi(sender), **lambdas}
    else:
        own = f"collects {sources}" if sources else "is all ones, as nothing below informs it"
        sentence = (
            f"{source} tells its parent {target} how well each state of {target} fits any "
            f"evidence on {source}’s side. Its own λ {own}. It multiplies its table by that"
            f"{f' and {pis}' if parents else ''}, and sums out "
            f"{material.listed([*parents, sender])}."
        )
        lambdas["λ"] = worked.lambda_(sender)
        tables.insert(0, potential_table(material, f"λ of {source}", lambdas))
        columns = {}
    return Step(
        Stage.PEARL,
        title,
        sentence,
        replace(
            backdrop,
            marks={sender: Mark.INVOLVED, receiver: Mark.CURRENT},
            messages=[*earlier, current._replace(mark=Mark.CURRENT)],
        ),
        [*tables, potential_table(material, title, {**columns, "message": message})],
        question(
            f"{source} sends to {target} next. Which message is it?",
            [f"{kind}, over {source if kind == 'π' else target}"],
            [f"{sign}, over {name}" for sign in "πλ" for name in (source, target)],
            (sender, receiver),
        ),
    )


def _lambda_inputs(
    material: Material, worked: PearlMessages, node: int, children: Sequence[int]
) -> tuple[str, dict[str, Potential]]:
    """What goes into a node's λ, in words and as columns."""
    words, columns = [], {}
    if node in material.evidence:
        words.append("its finding")
        columns["finding"] = material.evidence[node]
    if node in worked.case and len(material.possible_states(node)) > 1:
        words.append("its state in this case")
        columns["case"] = material.certainty(node, worked.case[node])
    if children:
        words.append(f"the λ from {material.listed(children)}")
    messages = {f"λ from {material.names[child]}": worked.sent[child, node] for child in children}
    if len(messages) > _MOST_LAMBDA_COLUMNS:
        messages = {f"λ from all {len(children):,}": material.product([node], messages.values())}
    return " and ".join(words), columns | messages
