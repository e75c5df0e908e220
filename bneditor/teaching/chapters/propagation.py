"""Propagation in the junction tree: findings in, messages to the root and back, beliefs out."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial

from bneditor.errors import ModelError
from bneditor.job import Job
from bneditor.teaching.chapters.chapter import (
    NO_BELIEFS,
    Chapter,
    StepRequest,
    given_text,
    tree_links,
)
from bneditor.teaching.chapters.junction_tree import placed_tables
from bneditor.teaching.choices import HUGIN, SCHEMES
from bneditor.teaching.material import Material, Potential, clique_name
from bneditor.teaching.methods.tree_messages import HuginMessages, ShaferShenoyMessages
from bneditor.teaching.notation import Fraction, Operator, Script, Term, equations, summed, times
from bneditor.teaching.panels import (
    asked_node,
    belief_question,
    entry_question,
    factor_panels,
    few,
    normalising,
    posterior,
    range_text,
)
from bneditor.teaching.steps import Mark, Message, Place, Scene, Stage, Step, Table, question
from bneditor.teaching.tables import (
    MOST_ROWS,
    Column,
    Panel,
    belief_table,
    marginal,
    number_text,
    product,
    ratio,
    worked_tables,
)
from bneditor.text import listed, with_commas

_OLD, _NEW = Script("φ", "S"), Script("φ", "S", "*")


class Propagation(Chapter):
    stage = Stage.PROPAGATION

    def __init__(self, material: Material, root: int | None, scheme: str = HUGIN) -> None:
        super().__init__(material)
        if scheme not in SCHEMES:
            raise ModelError(f"The schemes are {', '.join(SCHEMES)}.")
        self._hugin = scheme == HUGIN
        self.messages = (HuginMessages if self._hugin else ShaferShenoyMessages)(material, root)
        self._findings = list(material.evidence)
        schedule, idle = self.messages.schedule, self.messages.idle
        self._shown = [number for number, pair in enumerate(schedule) if pair not in idle]

    def __len__(self) -> int:
        return len(self._plan)

    @cached_property
    def obstacle(self) -> str:
        return self.material.obstacle(self.material.cliques)

    def belief(self, variable: int, job: Job) -> Potential:
        return self.messages.belief(variable, job)

    def step(self, request: StepRequest) -> Step:
        step = self._plan[request.number](request)
        return replace(step, warning=self.material.clash or self.obstacle)

    @cached_property
    def _plan(self) -> list[Callable[[StepRequest], Step]]:
        assigned = self.material.assigned
        sends = [partial(self._send, number) for number in self._shown]
        inward = bisect_left(self._shown, self.messages.collected)
        return [
            self._introduce,
            *(partial(self._load, clique) for clique, own in enumerate(assigned) if own[1:]),
            *(partial(self._enter, number) for number in range(len(self._findings))),
            *sends[:inward],
            self._at_root,
            *sends[inward:],
            *([] if self.material.clash else [self._read_belief]),
            self._conclude,
        ]

    def _introduce(self, request: StepRequest) -> Step:
        material, messages, root = self.material, self.messages, self.messages.roots[0]
        roots = listed(map(material.clique_text, messages.roots))
        sentence = "Each clique’s potential starts as the product of its tables"
        if messages.schedule:
            sentence += (
                f", and messages pass in to the root{'s' * (len(messages.roots) > 1)} {roots} and "
                "out again"
            )
        if idle := len(messages.idle):
            verb = "multiplies by 1 and is" if idle == 1 else "multiply by 1 and are"
            sentence += (
                f" (of the {len(messages.schedule):,} messages, {idle:,} only {verb} skipped)"
            )
        start = Script("φ", "C"), (Operator("Π", "X assigned to C"), "P(X | pa(X))")
        rows = [
            [clique_name(clique), " · ".join(material.table_names[v] for v in own) or "1"]
            for clique, own in enumerate(material.assigned[:MOST_ROWS])
        ]
        note = f"{MOST_ROWS} of {len(material.cliques):,}." * (len(material.cliques) > MOST_ROWS)
        return Step(
            self.stage,
            f"Propagate from {clique_name(root)}, by "
            + ("Hugin’s scheme" if self._hugin else "Shafer and Shenoy’s scheme"),
            f"{sentence}.",
            self._scene(0, {root: Mark.CURRENT}, entered=0),
            [] if self.obstacle else [Table("At the start", ["Clique", "φ"], rows, 2, note=note)],
            formula=equations(start, (_OLD, "1")) if self._hugin else equations(start),
        )

    def _load(self, clique: int, request: StepRequest) -> Step:
        material, own = self.material, self.material.assigned[clique]

        def panels() -> list[Panel]:
            tables = [Column(material.table_names[v], material.table(v)) for v in own]
            factors, shown = factor_panels(material, tables)
            start = product(material, _phi(clique), factors, material.cliques[clique])
            return [*shown, Panel(f"Clique {clique_name(clique)}", [start], Place.RIGHT)]

        return Step(
            self.stage,
            f"Initialise {clique_name(clique)}",
            f"The potential of {material.clique_text(clique)} is the product of the "
            f"{len(own):,} tables assigned to it.",
            self._scene(0, {clique: Mark.CURRENT}, entered=0),
            self._tables(panels),
            formula=equations((_phi(clique), times(material.table_names[v] for v in own))),
        )

    def _enter(self, number: int, request: StepRequest) -> Step:
        material, variable = self.material, self._findings[number]
        home, symbol = material.homes[variable], Script("e", material.names[variable])
        effect = (
            "so the entries that disagree with it become 0"
            if variable in material.observed
            else "each entry by the likelihood of its state"
        )

        def panels() -> list[Panel]:
            finding = Column(symbol, material.evidence[variable])
            before = Column(_phi(home), self.messages.loaded(home, self._findings[:number]))
            after = product(material, _phi(home, "*"), [before, finding], material.cliques[home])
            clique = Panel(f"Clique {clique_name(home)}", [before, after], Place.RIGHT)
            return [Panel("Finding", [finding]), clique]

        return Step(
            self.stage,
            f"Enter {material.known[variable]}",
            f"The finding multiplies the potential of one clique that holds "
            f"{material.names[variable]}, {material.clique_text(home)}, {effect}.",
            self._scene(0, {home: Mark.CURRENT}, entered=number + 1),
            self._tables(panels),
            formula=equations((_phi(home, "*"), times([_phi(home), symbol]))),
        )

    def _send(self, number: int, request: StepRequest) -> Step:
        material, messages, job = self.material, self.messages, request.job
        sender, receiver = pair = messages.schedule[number]
        source, target = map(clique_name, pair)
        separator = material.shared(*pair)
        gone = [variable for variable in material.cliques[sender] if variable not in separator]
        inward, over = number < messages.collected, range_text(material, gone)
        if isinstance(messages, HuginMessages):
            update = times([_phi(receiver), Fraction(_NEW, _OLD)])
            formula = equations((_NEW, summed(over, _phi(sender))), (_phi(receiver, "*"), update))
            tables = self._tables(partial(self._absorption, messages, number, job))
            sentence = (
                f"{source} sums out {material.listed(gone)}, its marginal becomes the separator’s "
                f"potential, and {target} is multiplied by the ratio of new to old"
            )
            if tables and any(row[-3] == "0" for row in tables[1].rows):
                sentence += ", with 0/0 taken as 0"
        else:
            heard = messages.incoming(sender, number, receiver)
            formula = equations((self._delta(number), summed(over, self._factors(sender, heard))))
            tables = self._tables(partial(self._marginalising, number, heard, job))
            others = listed(clique_name(messages.schedule[each][0]) for each in heard)
            step = f"multiplies its potential by what came from {others}, " if heard else ""
            sentence = (
                f"{source} {step}sums out {material.listed(gone)}, and leaves that marginal in the "
                f"separator for {target}"
            )
        if material.clash and tables and self._meets_clash(number, job):
            sentence += f", which gives {target} only zeros: here the findings clash"
        asked = question(
            f"{source} sends to {target} next. Which variables does it sum out?",
            [material.listed(gone)],
            map(material.listed, [separator, *(material.cliques[each] for each in pair)]),
            pair,
        )
        entry = None if inward else entry_question(f"{source} sends to {target}.", tables, "", pair)
        return Step(
            self.stage,
            f"{'Collect' if inward else 'Distribute'}: {source} → {target}",
            f"{sentence}.",
            self._scene(number + 1, {sender: Mark.INVOLVED, receiver: Mark.CURRENT}, sending=True),
            tables,
            entry or asked,
            formula=formula,
        )

    def _absorption(self, messages: HuginMessages, number: int, job: Job) -> list[Panel]:
        material, (sender, receiver) = self.material, messages.schedule[number]
        sent = Column(_phi(sender), messages.table(sender, number, job))
        old = Column(_OLD, messages.separator_before(number, job))
        new = marginal(_NEW, sent, old.potential.scope)
        update = ratio((_NEW, " / ", _OLD), new, old)
        before = Column(_phi(receiver), messages.table(receiver, number, job))
        after = product(material, _phi(receiver, "*"), [before, update], before.potential.scope)
        return [
            Panel(f"{clique_name(sender)} sends", [sent]),
            Panel("Separator S", [old, new, update], Place.BELOW),
            Panel(f"{clique_name(receiver)} receives", [before, after], Place.RIGHT),
        ]

    def _marginalising(self, number: int, heard: Sequence[int], job: Job) -> list[Panel]:
        sender, receiver = self.messages.schedule[number]
        whole, panels = self._gathered(sender, heard, job)
        message = marginal(self._delta(number), whole, self.material.shared(sender, receiver))
        return [*panels, Panel(f"Message to {clique_name(receiver)}", [message], Place.RIGHT)]

    def _meets_clash(self, number: int, job: Job) -> bool:
        messages, receiver = self.messages, self.messages.schedule[number][1]
        before, after = (messages.table(receiver, sent, job) for sent in (number, number + 1))
        return after.all_zero and not (before.all_zero or messages.message(number, job).all_zero)

    def _at_root(self, request: StepRequest) -> Step:
        material, messages, job = self.material, self.messages, request.job
        # A tree without findings sums to 1.
        root, *others = [r for r in messages.roots if messages.findings_below[r]] or [
            messages.roots[0]
        ]
        heard = messages.incoming(root, messages.collected)
        total = summed(range_text(material, material.cliques[root]), self._factors(root, heard))

        def panels() -> list[Panel]:
            whole, shown = self._gathered(root, heard, job, messages.collected)
            sums = [marginal(f"sum of {clique_name(root)}" if others else "P(e)", whole)]
            for other in others:
                table = messages.table(other, messages.collected, job)
                sums.append(Column(f"sum of {clique_name(other)}", table.marginal(())))
            sums = few(material, sums)
            sums += [product(material, "P(e)", sums[:], ())] if others else []
            return [*shown, Panel("Probability of the evidence", sums, Place.RIGHT)]

        whose = "its potential" if self._hugin or not heard else "its potential times the messages"
        result = ", times the sums of the other trees’ roots," * bool(others)
        value = "" if self.obstacle else f" = {number_text(messages.log_evidence(job))}"
        return Step(
            self.stage,
            "The root has it all",
            f"The root {clique_name(root)} has now heard from its whole tree, so the sum of "
            f"{whose}{result} is P(evidence){value}.",
            self._scene(messages.collected, {root: Mark.CURRENT}),
            self._tables(panels),
            formula=equations(
                ("P(e)", (Operator("Π", "roots"), self._any_clique("C")) if others else total)
            ),
        )

    def _read_belief(self, request: StepRequest) -> Step:
        material, variable = self.material, asked_node(self.material, request.selected)
        name, home, sent = (
            material.names[variable],
            material.homes[variable],
            len(self.messages.schedule),
        )
        heard, rest = (
            self.messages.incoming(home, sent),
            [v for v in material.cliques[home] if v != variable],
        )
        joint = f"P({name}, e)"

        def panels() -> list[Panel]:
            whole, shown = self._gathered(home, heard, request.job, sent)
            columns = [marginal(joint, whole, [variable])]
            return [*shown, *normalising("Marginal and belief", columns, f"P({name} | e)")]

        tables = self._tables(panels)
        own = ", where e is the evidence in its own tree" * (len(self.messages.roots) > 1)
        return Step(
            self.stage,
            f"The belief in {name}",
            f"Take the marginal of {name} in a clique that holds it, {material.clique_text(home)}, "
            f"and divide by its sum{own}.",
            self._scene(sent, {home: Mark.CURRENT}),
            tables,
            belief_question(name, tables),
            subject=name,
            formula=equations(
                (joint, summed(range_text(material, rest), self._factors(home, heard))),
                posterior(name),
            ),
        )

    def _conclude(self, request: StepRequest) -> Step:
        material, scene = self.material, self._scene(len(self.messages.schedule), {})
        if material.clash:
            return Step(self.stage, "No beliefs", NO_BELIEFS, scene)
        belief = partial(self.belief, job=request.job)
        return Step(
            self.stage,
            "The beliefs",
            f"Each node’s belief {given_text(material)} is its marginal in any clique C that holds "
            f"it{'' if self._hugin else ', with the messages multiplied in'}, scaled to sum to 1.",
            scene,
            [] if self.obstacle else [belief_table(material, "Beliefs", belief, request.selected)],
            formula=("P(X | e) ∝ ", self._any_clique("C \\ X")),
        )

    def _gathered(
        self, clique: int, heard: Sequence[int], job: Job, sent: int = 0
    ) -> tuple[Column, list[Panel]]:
        """A clique's potential with what it has heard, which Hugin's has absorbed by `sent`."""
        material, messages, title = self.material, self.messages, f"Clique {clique_name(clique)}"
        if self._hugin:
            whole = Column(_phi(clique), messages.table(clique, sent, job))
            return whole, [Panel(title, [whole])]
        columns = [Column(_phi(clique), messages.loaded(clique, material.evidence))]
        incoming = [Column(self._delta(each), messages.message(each, job)) for each in heard]
        factors, panels = factor_panels(material, incoming, Place.BELOW)
        if factors:
            columns += [product(material, "product", columns + factors, material.cliques[clique])]
        return columns[-1], [*panels, Panel(title, columns)]

    def _factors(self, clique: int, heard: Sequence[int]) -> Term:
        return times([_phi(clique), *map(self._delta, () if self._hugin else heard)])

    def _any_clique(self, over: str) -> Term:
        messages = () if self._hugin else (" ", Operator("Π", "B"), Script("δ", "B→C"))
        return summed(over, (Script("φ", "C"), messages))

    def _delta(self, number: int) -> Term:
        return Script("δ", "→".join(map(clique_name, self.messages.schedule[number])))

    def _tables(self, panels: Callable[[], list[Panel]]) -> list[Table]:
        return [] if self.obstacle else worked_tables(self.material, panels())

    def _scene(
        self, sent: int, marks: dict[int, Mark], entered: int | None = None, sending: bool = False
    ) -> Scene:
        material = self.material
        passed = [self.messages.schedule[number] for number in self._shown if number < sent]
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


def _phi(clique: int, mark: str = "") -> Term:
    return Script("φ", clique_name(clique), mark)
