"""Propagation in the junction tree: findings in, messages to the root and back, beliefs out."""

from dataclasses import replace
from functools import cached_property

from bneditor.job import Job
from bneditor.teaching.chapters.chapter import (
    NO_BELIEFS,
    Chapter,
    StepRequest,
    given_text,
    tree_links,
)
from bneditor.teaching.chapters.junction_tree import placed_tables
from bneditor.teaching.material import Material, Potential, clique_name
from bneditor.teaching.methods.hugin import HuginMessages
from bneditor.teaching.steps import Mark, Message, Scene, Stage, Step, Table, question
from bneditor.teaching.tables import belief_table, potential_table
from bneditor.text import MOST_LISTED, counted, listed, probability_text, with_commas


class Propagation(Chapter):
    stage = Stage.PROPAGATION

    def __init__(self, material: Material, root: int | None) -> None:
        super().__init__(material)
        self.messages = HuginMessages(material, root)
        self._findings = list(material.evidence)

    def __len__(self) -> int:
        return len(self._findings) + len(self.messages.schedule) + 3

    @cached_property
    def obstacle(self) -> str:
        return self.material.obstacle(self.material.cliques)

    def belief(self, variable: int, job: Job) -> Potential:
        return self.messages.belief(variable, job)

    def step(self, request: StepRequest) -> Step:
        return replace(self._step(request), warning=self.material.clash or self.obstacle)

    def _step(self, request: StepRequest) -> Step:
        if request.number == 0:
            return self._introduce(request.job)
        if request.number <= len(self._findings):
            return self._enter(request.number - 1)
        if request.number == self.summary:
            return self._conclude(request)
        sent = request.number - len(self._findings) - 1
        if sent == self.messages.collected:
            return self._at_root(request.job)
        return self._send(sent - (sent > self.messages.collected), request.job)

    def _introduce(self, job: Job) -> Step:
        material, messages, root = self.material, self.messages, self.messages.roots[0]
        roots = listed(map(material.clique_text, messages.roots))
        plan = (
            f"For the beliefs {given_text(material)}, {counted(len(messages.schedule), 'message')} "
            f"will pass: in to the root{'s' * (len(messages.roots) > 1)} {roots}, then out again."
        )
        return Step(
            self.stage,
            f"Propagate from {clique_name(root)}",
            "Each clique starts as the product of its own tables, and each separator as all ones. "
            + (plan if messages.schedule else "There is no separator here, so no message passes."),
            self._scene(0, {root: Mark.CURRENT}, entered=0),
            []
            if self.obstacle
            else [self._table(f"Root {clique_name(root)}", start=messages.loaded(root, ()))],
        )

    def _enter(self, number: int) -> Step:
        material, variable = self.material, self._findings[number]
        home = material.homes[variable]
        effect = (
            "the entries that disagree with it become 0"
            if variable in material.observed
            else "each entry is multiplied by the likelihood of its state"
        )
        tables = []
        if not self.obstacle:
            before = self.messages.loaded(home, self._findings[:number])
            after = self.messages.loaded(home, self._findings[: number + 1])
            tables = [self._table(clique_name(home), before=before, after=after)]
            if variable not in material.observed:
                tables.insert(0, self._table("The finding", likelihood=material.evidence[variable]))
        return Step(
            self.stage,
            f"Enter {material.known[variable]}",
            f"The finding {material.known[variable]} goes into one clique that holds "
            f"{material.names[variable]}. In {material.clique_text(home)}, {effect}.",
            self._scene(0, {home: Mark.CURRENT}, entered=number + 1),
            tables,
        )

    def _send(self, number: int, job: Job) -> Step:
        material, messages = self.material, self.messages
        sender, receiver = messages.schedule[number]
        source, target = clique_name(sender), clique_name(receiver)
        separator = material.shared(sender, receiver)
        summed = [variable for variable in material.cliques[sender] if variable not in separator]
        inward = number < messages.collected
        sentence = (
            f"{source} sums out {material.listed(summed)}, which leaves a table over "
            f"{material.listed(separator)} for the separator. {target} is multiplied by it"
        )
        sentence += "." if inward else ", and divided by the separator’s old table."
        tables = []
        if not self.obstacle:
            sent, message = messages.table(sender, number, job), messages.message(number, job)
            old = messages.separator_before(number, job)
            before = messages.table(receiver, number, job)
            after = messages.table(receiver, number + 1, job)
            if after.all_zero and not (before.all_zero or message.all_zero):
                sentence += f" Every entry of {target} is now 0: here the findings clash."
            tables = [
                self._table(f"{source} sends", value=sent),
                self._table("Separator", before=old, after=message),
                self._table(f"{target} receives", before=before, after=after),
            ]
        wrong = [material.cliques[sender], material.cliques[receiver], summed]
        return Step(
            self.stage,
            f"{'Collect' if inward else 'Distribute'}: {source} → {target}",
            sentence,
            self._scene(number + 1, {sender: Mark.INVOLVED, receiver: Mark.CURRENT}, sending=True),
            tables,
            question(
                f"{source} sends to {target} next. Which variables does it sum out?",
                [material.listed(summed)],
                map(material.listed, [separator, *wrong]),
                (sender, receiver),
            ),
        )

    def _at_root(self, job: Job) -> Step:
        messages, root = self.messages, self.messages.roots[0]
        sentence = f"The root {clique_name(root)} has now heard from every clique in its tree."
        tables = []
        if not self.obstacle:
            summed = "Its table sums" if len(messages.roots) == 1 else "The roots’ sums multiply"
            sentence += (
                f" {summed} to P(evidence) = {probability_text(messages.log_evidence(job), 7)}."
            )
            tables = [
                self._table(
                    f"Root {clique_name(each)}", value=messages.table(each, messages.collected, job)
                )
                for each in messages.roots[:MOST_LISTED]
            ]
        scene = self._scene(messages.collected, {root: Mark.CURRENT})
        return Step(self.stage, "The root has it all", sentence, scene, tables)

    def _conclude(self, request: StepRequest) -> Step:
        material, scene = self.material, self._scene(len(self.messages.schedule), {})
        if material.clash:
            return Step(self.stage, "No beliefs", NO_BELIEFS, scene)
        evidence, total = "the evidence", "P(evidence)"
        if len(self.messages.roots) > 1:
            evidence, total = "the evidence in its own tree", "the total"
        sentence = (
            f"Each clique now holds the joint probability of its variables and {evidence}. Sum "
            f"one down to a node and divide by {total}, for its belief {given_text(material)}."
        )
        if self.obstacle:
            return Step(self.stage, "The beliefs", sentence, scene)
        beliefs = belief_table(
            material, "Beliefs", lambda v: self.belief(v, request.job), request.selected
        )
        return Step(self.stage, "The beliefs", sentence, scene, [beliefs])

    def _scene(
        self, sent: int, marks: dict[int, Mark], entered: int | None = None, sending: bool = False
    ) -> Scene:
        material, passed = self.material, self.messages.schedule[:sent]
        messages = [Message(*pair, str(number + 1)) for number, pair in enumerate(passed)]
        if sending:
            messages[-1] = messages[-1]._replace(mark=Mark.CURRENT)
        links = tree_links(material, passed[-1:] if sending else ())
        held: dict[int, list[str]] = {}
        for variable in self._findings[:entered]:
            held.setdefault(material.homes[variable], []).append(material.known[variable])
        return Scene(
            links,
            marks,
            findings={clique: with_commas(texts) for clique, texts in held.items()},
            tables=placed_tables(material),
            messages=messages,
            of_cliques=True,
        )

    def _table(self, title: str, **columns: Potential) -> Table:
        return potential_table(self.material, title, columns)
