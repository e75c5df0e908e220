"""Observing against intervening, and the back-door adjustment, stratum by stratum."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bneditor.analysis.graph.d_separation import MAX_TRAILS, Trail, back_door_trails
from bneditor.analysis.graph.identification import identify_effect
from bneditor.analysis.graph.identification import marked as marked_as
from bneditor.inference.causal_graph import CausalGraph
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.model.evidence import retract
from bneditor.model.network import Network
from bneditor.model.node import CausalRole
from bneditor.teaching.chapters.chapter import Chapter, ListedChapter, marked
from bneditor.teaching.choices import Choices
from bneditor.teaching.lessons.registry import CAUSES
from bneditor.teaching.material import Material
from bneditor.teaching.notation import Fraction, Operator, Term, summed
from bneditor.teaching.steps import Link, Mark, Scene, Step, question
from bneditor.teaching.worksheet import (
    Grid,
    Number,
    Row,
    ask,
    difference,
    quotient,
    split_rows,
    total,
    written,
)
from bneditor.text import listed, with_commas

_MOST_NODES, _MOST_CELLS, _MOST_STRATA, _MOST_SETS = 250, 1_000_000, 4096, 8
_SHOWN_STRATA, _SHOWN_PATHS = 6, 3
_WIDEST_HEADING = 16
_TIE = 1e-9


def fits(material: Material) -> bool:
    network = material.network
    return (
        bool(material.arcs)
        and len(network) <= _MOST_NODES
        and sum(material.clique_cells) <= _MOST_CELLS
        and network.has_tables_of(material.model)
        and not material.obstacle([])
    )


def chapters(material: Material, choices: Choices, job: Job) -> list[Chapter]:
    cause, effect = _pair(material.network, choices)
    lesson = _Lesson(material, cause, effect, job)
    stages = lesson.observe(), lesson.intervene(), lesson.back_door(), lesson.adjust()
    return [
        ListedChapter(material, *each, (effect, cause))
        for each in zip(CAUSES.stages, stages, strict=True)
    ]


def _pair(network: Network, choices: Choices) -> tuple[str, str]:
    """What was chosen or is marked, or else a cause and an effect that are confounded."""
    graph = CausalGraph({node.name: node.parents for node in network.nodes})
    wanted = marked_as(network, CausalRole.EXPOSURE), marked_as(network, CausalRole.OUTCOME)

    def ranked(cause: str) -> Iterator[tuple[tuple[bool, ...], tuple[str, str]]]:
        below, linked = graph.descendants([cause]), graph.cut(out_of={cause}).connected(cause, ())
        for effect in (name for name in network if name != cause):
            rank = (
                cause == choices.cause,
                effect == choices.query,
                cause == wanted[0],
                effect == wanted[1],
                not (network[cause].is_unmeasured or network[effect].is_unmeasured),
                effect in below,
                effect in linked,
                cause in network[effect].parents,
            )
            yield rank, (cause, effect)

    return max((each for name in network for each in ranked(name)), key=lambda each: each[0])[1]


class _Stratum(NamedTuple):
    label: str
    chance: Number
    shares: list[Number]
    """P(z | x), for each of the compared states of the cause."""
    rates: list[Number]
    """P(y | x, z), likewise."""


class _Lesson:
    def __init__(self, material: Material, cause: str, effect: str, job: Job) -> None:
        self.material, self.cause, self.effect, self.job = material, cause, effect, job
        self.network = network = retract(material.network)
        self.engine = engine = Engine(network)
        joint = engine.joint([cause, effect], job=job)
        chances = joint.sum(axis=1)
        self.compared = sorted(x for x in np.argsort(-chances, kind="stable")[:2] if chances[x])
        """The two likeliest states of the cause."""
        self.options = [network[cause].states[x] for x in self.compared]
        joint, chances = joint[self.compared], chances[self.compared]
        done = np.array([engine.joint([effect], do={cause: x}, job=job) for x in self.options])
        gaps = np.abs(done - joint / chances[:, None]).max(axis=0)
        self.state = state = int(np.argmax(gaps >= gaps.max() - _TIE))
        """The state of the effect on which observing and intervening differ most."""
        self.y = f"{effect} = {network[effect].states[state]}"
        self.seen = [*map(quotient, map(Number, joint[:, state]), map(Number, chances))]
        self.done = [*map(Number, done[:, state])]
        self.found = identify_effect(network, cause, effect)
        self.joints = {
            names: engine.joint([*names, cause, effect], job=job)
            for names in map(tuple, map(self.found.listed, self.found.sets[:_MOST_SETS]))
            if material.cells_of(map(network.index.__getitem__, names)) <= _MOST_STRATA
        }
        self.given = min(
            self.joints,
            key=lambda names: (bool(self._unseen(names)), self.joints[names].size),
            default=tuple(self.found.covariates),
        )
        self.p_seen, self.p_done = f"P({self.y} | {cause})", f"P({self.y} | do({cause}))"

    def observe(self) -> Iterator[Step]:
        cause, y, first = self.cause, self.y, self.options[0]
        labels = f"P({y}, {cause})", f"P({cause})", self.p_seen
        rows = [*zip(labels, *([*p.sources, p] for p in self.seen), strict=True)]
        note = "The joint probabilities are the engine’s."
        note += " What you have entered is left aside." * bool(self.material.known)
        grids = [Grid("Observing", [cause, *self.options], rows, 1, [2], note)]
        yield Step(
            "observe",
            f"Observe {cause}",
            f"If we only look at how {cause} turned out, the chance of {y} is "
            f"{self._each(self.seen)}.",
            self._scene(tag="observed"),
            written(grids),
            formula=(f"{self.p_seen} = ", Fraction(*labels[:2])),
        )
        parents = self.network[cause].parents
        yield Step(
            "observe",
            "What observing also tells",
            f"Seeing {cause} = {first} can also be evidence about its causes: {listed(parents)}."
            if parents
            else f"{cause} has no parents, so seeing it tells nothing about any cause of it.",
            self._scene([(parent, cause) for parent in parents], tag="observed"),
            formula=f"P({with_commas(parents)} | {cause}) ∝ P({cause} | {with_commas(parents)})"
            f" · P({with_commas(parents)})" * bool(parents),
        )

    def intervene(self) -> Iterator[Step]:
        cause, parents = self.cause, self.network[self.cause].parents
        scene = self._scene(tag="do", cut=True, nodes=parents)
        cut = listed(f"{parent} → {cause}" for parent in parents)
        yield Step(
            "intervene",
            f"Intervene on {cause}",
            f"With the arcs read as causes, setting {cause} drops its table from the "
            + (f"product, and cuts {cut}." if parents else "product; it has no arcs to cut."),
            scene,
            question=question(
                f"Which arcs does do({cause}) cut?",
                ["Any that lead into it"],
                ["Any that lead out of it", "Both kinds"],
            ),
            formula=(
                f"P(the rest | do({cause})) = ",
                Operator("Π", f"V ≠ {cause}"),
                "P(V | parents of V)",
            ),
        )
        same = not any(map(_sign, zip(self.seen, self.done, strict=True)))
        verdict = "the same as" if same else "not the same as"
        reversal = ": the comparison is reversed" * (_sign(self.seen) * _sign(self.done) < 0)
        yield Step(
            "intervene",
            "Both answers",
            f"In the cut network the engine gives {self.y} a chance of {self._each(self.done)}, "
            f"which is {verdict} on observing{reversal}.",
            scene,
            written([self._answers(("Observing", self.seen), ("Intervening", self.done))]),
            formula=f"{self.p_done} {'=' if same else '≠'} {self.p_seen}",
        )

    def back_door(self) -> Iterator[Step]:
        cause, effect, given = self.cause, self.effect, self.given
        trails = back_door_trails(self.network, cause, effect)
        opened = [trail for trail in trails if trail.open]
        for trail in opened[:_SHOWN_PATHS]:
            yield Step(
                "back-door",
                "An open back-door path",
                f"This path starts with an arc into {cause} and no collider blocks it, so it can "
                f"tie {cause} to {effect} without being an effect of {cause}.",
                self._scene(trail.arcs),
                formula=str(trail),
            )
        shown = (opened or trails)[:_SHOWN_PATHS]
        is_cut_short = len(trails) >= MAX_TRAILS or len(shown) < len(trails)
        rows = [[str(trail), self._blocker(trail)] for trail in shown]
        grid = Grid("Back-door paths", ["Path", "Blocked by"], rows, 2)
        grid = grid._replace(note="There may be more." * is_cut_short)
        if not opened:
            title = "No back door is open"
            sentence = (
                f"A collider blocks each path to {effect} that starts with an arc into {cause}"
                if trails
                else f"No path to {effect} starts with an arc into {cause}"
            ) + ", so there is nothing to adjust for."
        elif given:
            title = f"Hold {listed(given)} fixed"
            sentence = (
                f"Given {listed(given)}, every back-door path is blocked, and {cause} has no "
                "effect on what is held fixed: that is the back-door criterion."
            )
        else:
            title = "No adjustment set"
            sentence = (
                "No measured nodes meet the back-door criterion."
                if self.found.graph.hidden.isdisjoint([cause, effect])
                else f"Adjusting needs both {cause} and {effect} to be measured."
            )
        decoys = [name for name in self.network if name not in (cause, effect)]
        closes = self.found.graph.closes_back_doors
        yield Step(
            "back-door",
            title,
            sentence,
            self._scene([arc for trail in shown for arc in trail.arcs], held=given),
            written([grid] * bool(rows)),
            question(
                "Which set meets the back-door criterion?",
                [listed(given)],
                ["The empty set", *(n for n in decoys if not closes(cause, effect, [n]))],
            )
            if given
            else None,
            formula=f"{effect} {'⊥' if given or not opened else 'not ⊥'} {cause}"
            f"{f' | {with_commas(given)}' * bool(given)}, without the arcs out of {cause}",
        )

    def adjust(self) -> Iterator[Step]:
        cause, z = self.cause, with_commas(self.given)
        scene, formula = self._scene(held=self.given), self._weighted(self.p_done, f"P({z})")
        if obstacle := self._obstacle():
            yield Step(
                "adjust",
                "Adjusting can’t be shown",
                f"{obstacle} The engine has every table, and cuts the arcs instead.",
                self._scene(tag="do", cut=True),
                written([self._answers(("Observing", self.seen), ("Engine’s do()", self.done))]),
                formula=self.found.formula,
            )
            return
        adjusted, formula = self.seen, formula if z else f"{self.p_done} = {self.p_seen}"
        if z:
            yield self._observed(self._strata(observing=True), scene)
            strata = self._strata(observing=False)
            parts = [[total([[rate, s.chance]]) for rate in s.rates] for s in strata]
            adjusted = [total([part] for part in column) for column in zip(*parts, strict=True)]
            for index, stratum in enumerate(strata):
                sums = adjusted * (stratum is strata[-1])
                grids = self._weighing(strata, None, [*parts[: index + 1], sums], index)
                yield Step(
                    "adjust",
                    f"Adjust: {z} = {stratum.label}"
                    if stratum.label[0] != "…"
                    else "The other strata",
                    f"Whatever {cause} is set to, this stratum keeps its share of the whole "
                    f"population, {stratum.chance}, so that is the weight of its rates.",
                    scene,
                    written(grids),
                    ask(
                        f"What does “{stratum.label}” add to P({self.y} | do({cause} = "
                        f"{self.options[0]}))?",
                        parts[index][0],
                        grids,
                        (
                            stratum.rates[0].value * stratum.shares[0].value,
                            f"That weighs by P({z} | {cause}), as observing does.",
                        ),
                    ),
                    formula=formula,
                )
        columns = ("Observing", self.seen), ("Adjusted", adjusted), ("Engine’s do()", self.done)
        yield Step(
            "adjust",
            "The engine’s answer",
            f"{'The adjusted sums use only' if z else 'With nothing to adjust for, we need only'} "
            f"what can be observed, and {'they' if z else 'we'} agree with the engine’s cut "
            f"network: {self._each(self.done)}.",
            self._scene(tag="do", cut=True),
            written([self._answers(*(columns if z else columns[::2]))]),
            formula=formula,
        )

    def _observed(self, strata: list[_Stratum], scene: Scene) -> Step:
        cause, z = self.cause, with_commas(self.given)
        parts = [[total([pair]) for pair in zip(s.rates, s.shares, strict=True)] for s in strata]
        sums = [total([part] for part in column) for column in zip(*parts, strict=True)]
        title = "Observing mixes the strata"
        sentence = f"Observing weighs the strata by their shares under each state of {cause}."
        signs = {_sign(stratum.rates) for stratum in strata}
        if (sign := _sign(self.seen)) and signs == {-sign} and strata[-1].label[0] != "…":
            title, (low, high) = "Simpson’s paradox", self.options[::-sign]
            sentence = (
                f"In every stratum “{low}” has the higher chance of {self.y}, yet overall “{high}” "
                f"has, because observing weighs the strata of {z} differently for the two."
            )
        grids = self._weighing(strata, [s.shares for s in strata], [*parts, sums])
        return Step(
            "adjust",
            title,
            sentence,
            scene,
            written(grids),
            ask(f"What is P({self.y} | {cause} = {self.options[0]})?", sums[0], grids),
            formula=self._weighted(self.p_seen, f"P({z} | {cause})"),
        )

    def _weighing(
        self,
        strata: list[_Stratum],
        shares: list[list[Number]] | None,
        results: list[list[Number]],
        stressed: int = -1,
    ) -> list[Grid]:
        """Rates, weights and their products so far. The last of `results` is their sums."""
        z, labels = with_commas(self.given), [stratum.label for stratum in strata]
        named = [f"{self.cause} = {option}" for option in self.options]
        heads = [z, *(named if max(map(len, named)) <= _WIDEST_HEADING else self.options)]

        def grid(title: str, headings: list[str], rows: Iterable[Sequence[Number]]) -> Grid:
            filled: list[Row] = list(rows)
            filled += [[""] * len(headings[1:])] * (len(labels) - len(filled))
            cells = [[label, *row] for label, row in zip([*labels, "Sum"], filled, strict=False)]
            return Grid(title, headings, cells, 1, {stressed, len(labels)} - {-1})

        rates = grid(f"Rates: P({self.y} | {self.cause}, {z})", heads, (s.rates for s in strata))
        weights = (
            grid(f"Weights: P({z} | {self.cause})", heads, shares)
            if shares
            else grid("Weights", [z, f"P({z})"], ([s.chance] for s in strata))
        )
        note = "The last row’s rates are weighted means." * (labels[-1][0] == "…")
        products = grid("Rate × weight", heads, filter(None, results))
        return [rates._replace(note=note), weights, products]

    def _strata(self, observing: bool) -> list[_Stratum]:
        """Those that can occur. Of many, the rarest share a row, with their weighted mean rates."""
        joint = self.joints[self.given]
        entries = list(np.ndindex(joint.shape[:-2]))
        joint = joint.reshape(-1, *joint.shape[-2:])
        chances, both = joint.sum(axis=(1, 2)), joint[:, self.compared].sum(axis=2)
        likeliest = [z for z in np.argsort(-chances, kind="stable") if chances[z]]
        shown, rest = split_rows(likeliest, _SHOWN_STRATA)
        strata = []
        for group in filter(None, [*([z] for z in sorted(shown)), rest]):
            rates = joint[group][:, self.compared, self.state] / both[group]
            weights = both[group] if observing else chances[group, None]
            states = zip(self.given, entries[group[0]], strict=True)
            label = ", ".join(self.network[name].states[state] for name, state in states)
            strata.append(
                _Stratum(
                    f"… {len(group):,} more" if group[1:] else label,
                    Number(chances[group].sum()),
                    [*map(Number, both[group].sum(axis=0) / both.sum(axis=0))],
                    [*map(Number, (weights * rates).sum(axis=0) / weights.sum(axis=0))],
                )
            )
        return strata

    def _unseen(self, given: tuple[str, ...]) -> str:
        """A stratum that can occur, but never with one of the compared states of the cause."""
        both = self.joints[given].sum(axis=-1)
        gaps = (both[..., self.compared] == 0) & both.any(axis=-1, keepdims=True)
        for *entry, x in np.argwhere(gaps)[:1]:
            pairs = zip(given, entry, strict=True)
            where = listed(f"{name} = {self.network[name].states[state]}" for name, state in pairs)
            return f"{self.cause} = {self.options[x]} never occurs with {where}"
        return ""

    def _obstacle(self) -> str:
        if not self.found.sets:
            return self.found.verdict
        if self.given not in self.joints:
            return f"Adjusting for {listed(self.given)} takes over {_MOST_STRATA:,} strata."
        if unseen := self._unseen(self.given):
            return f"{unseen}, so the rate in that stratum is 0 / 0, and can’t be observed."
        return ""

    def _weighted(self, left: str, weight: str) -> Term:
        z = with_commas(self.given)
        return f"{left} = ", summed(z, f"P({self.y} | {self.cause}, {z}) · {weight}")

    def _each(self, numbers: Sequence[Number]) -> str:
        pairs = zip(numbers, self.options, strict=True)
        return listed(f"{number} for {self.cause} = {option}" for number, option in pairs)

    def _answers(self, *columns: tuple[str, list[Number]]) -> Grid:
        headings, numbers = zip(*columns, strict=True)
        rows = [[*row] for row in zip(self.options, *numbers, strict=True)]
        rows += [["Difference", *(difference(*pair) for pair in numbers)]] if rows[1:] else []
        every = len(self.network[self.cause].states)
        note = f"Only the likeliest of the {every} states of {self.cause}." * (
            every > len(self.options)
        )
        return Grid(f"The chance of {self.y}", [self.cause, *headings], rows, 1, [2], note)

    def _blocker(self, trail: Trail) -> str:
        if trail.open:
            return listed(name for name in trail.names if name in self.given) or "nothing"
        return f"the collider {next(each.name for each in trail.connections if not each.open)}"

    def _scene(
        self,
        arcs: Collection[tuple[str, str]] = (),
        tag: str = "",
        cut: bool = False,
        nodes: Sequence[str] = (),
        held: Sequence[str] = (),
    ) -> Scene:
        """Light some arcs, or cut those into the cause."""
        index, owner = self.network.index, self.material.compilation.factors.owner
        cause, lit = index[self.cause], {(index[a], index[b]) for a, b in arcs}
        # A noisy node's arcs run through hidden variables of its own.
        lit |= {(child, child) for _, child in lit}
        links = [
            Link(a, b, Mark.CURRENT if (owner(a), owner(b)) in lit else Mark.PLAIN, True)
            for a, b in self.material.arcs
            if not (cut and owner(b) == cause)
        ]
        involved = [self.effect, *nodes, *held, *(name for arc in arcs for name in arc)]
        tags = dict.fromkeys(self.found.graph.hidden, "unmeasured")
        tags |= dict.fromkeys(held, "held fixed") | ({self.cause: tag} if tag else {})
        return Scene(
            links,
            marked(map(index.__getitem__, involved), Mark.INVOLVED) | {cause: Mark.CURRENT},
            findings={index[name]: text for name, text in tags.items()},
        )


def _sign(numbers: Sequence[Number]) -> int:
    """1 if the first is larger than the last, -1 if it is smaller, and 0 if they tie."""
    gap = numbers[0].value - numbers[-1].value
    return int(np.sign(gap)) if abs(gap) > _TIE else 0
