"""What a card says about its node: beliefs, what the user has entered, and badges."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from bneditor.analysis.marginals import Summary, accuracy_text, summary_of, with_unit
from bneditor.drawing.cards import row_count
from bneditor.drawing.colours import Colours
from bneditor.inference.beliefs import Beliefs, Estimate
from bneditor.inference.decisions.solution import Solution
from bneditor.model.criteria import PART
from bneditor.model.findings import Finding, Readings, describe_finding, observed_state
from bneditor.model.network import Network
from bneditor.model.node import CausalRole, Node
from bneditor.model.submodels import is_overridden
from bneditor.model.variable import Kind, Range, Timing, Variable
from bneditor.text import PERCENT, Notation, utility_text, utility_texts


@dataclass(frozen=True, slots=True)
class CardContents:
    """The numbers and the evidence that one card shows."""

    variable: Variable
    probabilities: tuple[float, ...] | None = None
    errors: tuple[float, ...] | None = None
    """Standard errors, if the probabilities are only estimates."""
    finding: Finding | None = None
    intervention: str | float | None = None
    withheld_by: str | None = None
    stale: bool = False
    utilities: tuple[float, ...] | None = None
    """The expected utility of each option of a decision, or of a utility."""
    verdict: str = ""
    """What the solution says of a decision or a utility, in a few words."""
    quantity: Summary | None = None
    unit: str = ""
    accuracy: str = ""
    error: float = 0.0
    """Of the probabilities, as for `Notation.texts`."""
    measure: str = "expected utility"
    """What a decision's figures are."""
    utility_error: float = 0.0
    notation: Notation = PERCENT
    unidentified: bool = False
    """The cases that were learned from can't settle its belief under the interventions."""
    overridden: bool = False
    """It is in an instance, and its table is not the template's."""

    @classmethod
    def of(
        cls,
        network: Network,
        node: Node,
        beliefs: Beliefs | None,
        stale: bool = False,
        notation: Notation = PERCENT,
    ) -> "CardContents":
        """Read a node's contents. Stale beliefs about other nodes or states are left out."""
        name, probabilities, errors, marginal, error = node.name, None, None, None, 0.0
        withheld_by = None if beliefs is None else beliefs.withheld.get(name)
        if beliefs is not None and name in beliefs and withheld_by is None:
            belief, marginal = beliefs[name], beliefs.quantities.get(name)
            error = beliefs.error_of(name)
            if marginal is not None:
                error = marginal.error if marginal.settled else math.inf
            if tuple(belief) == node.states and not node.variable.is_quantity:
                probabilities = tuple(belief.values())
                if isinstance(beliefs, Estimate):
                    errors = tuple(beliefs.errors.vector(name))
        finding, intervention = network.findings.get(name), network.interventions.get(name)
        read = cls(node.variable, probabilities, errors, finding, intervention, withheld_by, stale)
        read = (
            replace(read, error=error, notation=notation) if error or notation != PERCENT else read
        )
        if beliefs is not None and name in beliefs.unidentified:
            read = replace(read, unidentified=True)
        if node.group and name in network and is_overridden(network, name):
            read = replace(read, overridden=True)
        if marginal is not None and node.variable.bounds is not None:
            summary, accuracy = summary_of(marginal), accuracy_text(marginal)
            read = replace(read, quantity=summary, unit=node.unit, accuracy=accuracy)
        if node.kind is Kind.CHANCE or beliefs is None:
            return read
        lowered, solution = beliefs.lowered, beliefs.solution
        if lowered is None or solution is None or name not in lowered.model:
            return read
        if lowered.model[name].variable != node.variable:
            return read
        read = replace(read, error=max(lowered.error, beliefs.error))
        read = replace(read, utility_error=lowered.utility_error)
        if node.kind is Kind.DECISION:
            return read._of_decision(solution, lowered.name(name))
        return read._of_utility(solution, lowered.name(name), lowered.model[name].weight)

    def _of_decision(self, solution: Solution, name: str) -> "CardContents":
        if (options := solution.options_of(name)) is None:
            return replace(self, verdict="made by its policy" if name in solution.made else "made")
        utilities = tuple(map(solution.certain, options.values()))
        *texts, total = utility_texts([*utilities, solution.certainty_equivalent])
        if solution.diagram.risk_attitude.formula:
            # A flat stretch of the function gives unequal gambles one certainty equivalent.
            alike = (math.isclose(each, solution.expected_utility) for each in options.values())
            texts = [total * each for each in alike]
        allowed = [option for option in range(len(utilities)) if option not in self.ruled_out]
        best = [self.variable.states[option] for option in allowed if texts[option] == total]
        if self.fixed_state is not None:
            verdict = "fixed"
        elif solution.is_local:
            verdict = f"locally best: {total}"
        elif not best:
            (worth,) = utility_texts([solution.certainty_equivalent], self.utility_error)
            verdict = f"best policy: {worth}"
        else:
            verdict = (
                "all equally good" if len(best) == len(utilities) else f"best: {' or '.join(best)}"
            )
        verdict = "CE · " * bool(solution.diagram.risk_attitude) + verdict
        return replace(self, utilities=utilities, verdict=verdict, measure=solution.measure)

    def _of_utility(self, solution: Solution, name: str, weight: float) -> "CardContents":
        parts, diagram = solution.utilities, solution.diagram
        node, whole, label = diagram[name], solution.expected_total, "total {}"
        criterion = diagram.criterion(node.criterion)
        if is_apart := criterion != PART and (diagram.used_criteria[1:] or criterion.factor != 1):
            whole, label = solution.by_criterion()[criterion.name], "{} in all"
        # Gains and losses that cancel leave a rounding error, which is shown as 0.
        total, own, *_ = utility_texts([whole, parts[name], *parts.values()])
        error = self.utility_error / (criterion.worth or 1)
        if error:
            (total,) = utility_texts([whole], error)
        alone = sum(diagram[each].criterion == node.criterion for each in parts) < 2
        words = [f"× {weight:g}"] * (weight != 1)
        if criterion == PART:
            words = ["a part"]
        elif not alone:
            words.append(f"{criterion.label} " * bool(is_apart) + label.format(total))
        elif is_apart:
            words.append(criterion.title)
        utilities, verdict = 0.0 if own == "0" else parts[name], " · ".join(words) or "expected"
        return replace(self, utilities=(utilities,), verdict=verdict, utility_error=error)

    @property
    def fixed_state(self) -> int | None:
        """The state that a hard finding or an intervention names."""
        entered = self.finding if self.intervention is None else self.intervention
        if entered is None or self.variable.is_quantity:
            return None
        return observed_state(self.variable, entered)

    @property
    def entered_text(self) -> str:
        """The finding or the intervention, without the node's name."""
        entered = self.finding if self.intervention is None else self.intervention
        if isinstance(entered, Readings):
            return f"{len(entered.values):,} readings"
        if isinstance(entered, float):
            return f"= {utility_text(entered, 7)}"
        if isinstance(entered, Range) and math.isinf(entered.high - entered.low):
            end = entered.low if math.isfinite(entered.low) else entered.high
            return f"{str(entered).split()[0]} {utility_text(end, 7)}"
        return str(entered) if isinstance(entered, str | Range) else ""

    @property
    def headline(self) -> tuple[str, str]:
        """All that is read from afar: the likeliest state or best option, and its figure."""
        if self.quantity is not None and self.variable.is_quantity:
            word, _, figure = self.quantity.mean_text().partition(" ")
            return word, figure
        if self.variable.kind is Kind.UTILITY:
            return "", utility_texts(self.utilities, self.utility_error)[
                0
            ] if self.utilities else ""
        if not (values := self.utilities or self.probabilities):
            return "", ""
        texts = (
            utility_texts(values, self.utility_error)
            if self.utilities
            else self.percentages([*values])
        )
        allowed = [state for state in range(len(values)) if state not in self.ruled_out]
        best = max(allowed or [0], key=values.__getitem__)
        best = best if self.fixed_state is None else self.fixed_state
        return self.variable.states[best], texts[best]

    @property
    def ruled_out(self) -> set[int]:
        weights = self.finding if isinstance(self.finding, tuple) else ()
        return {state for state, weight in enumerate(weights) if weight == 0}

    @property
    def rows(self) -> list[tuple[int, ...]]:
        """The states in each row of the card. Only a folded card's last row has several."""
        states, count = range(len(self.variable.states)), row_count(self.variable)
        if count == len(states):
            return [(state,) for state in states]
        chances, fixed = self.probabilities or [0.0] * len(states), self.fixed_state
        ranked = sorted(states, key=lambda state: (state != fixed, -chances[state]))
        return [*((state,) for state in sorted(ranked[: count - 1])), tuple(ranked[count - 1 :])]

    def percentages(self, probabilities: list[float]) -> list[str]:
        """Sampling can't prove a state impossible or certain, so estimates all carry a ≈."""
        if self.fixed_state is not None or self.errors is None:
            return self.notation.texts(probabilities, self.error if self.fixed_state is None else 0)
        rough = self.notation._replace(digits=2)
        possible = (min(max(p, 1e-9), 1 - 1e-9) for p in probabilities)
        return ["≈" + rough.texts([p, 1 - p])[0] for p in possible]

    @property
    def summary(self) -> str:
        """A numeric node's value, or its mean and deviation with each interval taken as even."""
        if self.variable.kind is not Kind.CHANCE:
            return self.verdict
        if isinstance(self.finding, float):
            return f"= {self.finding:g}"
        if (known := self.quantity) is not None:
            return with_unit(f"{known.text(known.mean)} ± {known.text(known.sd)}", self.unit)
        if self.probabilities is None or self.variable.bounds is None:
            return ""
        intervals = zip(self.probabilities, pairwise(self.variable.bounds), strict=True)
        parts = [(p, (low + high) / 2, high - low) for p, (low, high) in intervals if p > 0]
        if not all(math.isfinite(width) for _, _, width in parts):
            return "open-ended: no mean"
        mean = sum(p * middle for p, middle, _ in parts)
        deviation = math.hypot(
            *(math.sqrt(p) * math.hypot(middle - mean, w / math.sqrt(12)) for p, middle, w in parts)
        )
        # Rounding must not leave 1e-17 where the mean is 0.
        mean = mean if abs(mean) > deviation * 1e-9 else 0.0
        return f"{'≈ ' * (self.errors is not None)}{_figure(mean, 4)} ± {_figure(deviation, 3)}"


def _figure(value: float, digits: int) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e7 else f"{value:.{digits}g}"


_KINDS = {
    Kind.DECISION: "A decision. Each figure is the {} of always taking that option.",
    Kind.UTILITY: "A utility. The figure is its expectation, times its weight and any discount.",
}
_TIMINGS = {
    Timing.STATIC: ("1×", "Static: it exists once, and acts on every step."),
    Timing.FIRST_STEP: ("t₀", "First step: it exists once, and acts on step 0 alone."),
    Timing.LAST_STEP: ("tₙ", "Last step: it exists once, and follows from the last step."),
}


class Badge(NamedTuple):
    sign: str
    colour: str
    meaning: str
    solid: bool = True


def role_badge(node: Node, colours: Colours) -> Badge | None:
    if node.role is None:
        return None
    return Badge(node.role[0].upper(), colours.muted, f"Role: {node.role}", solid=False)


def status_badges(node: Node, contents: CardContents, colours: Colours) -> list[Badge]:
    badges = []
    if contents.intervention is not None:
        meaning = f"Intervention: {node.name} is set to {contents.intervention}"
        badges.append(Badge("do", colours.success, meaning))
    elif (finding := contents.finding) is not None:
        sign = "=" if not isinstance(finding, tuple) else "≠" if set(finding) == {0, 1} else "~"
        if isinstance(finding, Range | Readings):
            sign = "↔" if isinstance(finding, Range) else "n"
        what = "Fixed" if node.kind is Kind.DECISION else "Finding"
        meaning = f"{what}: {describe_finding(node.variable, finding)}"
        badges.append(Badge(sign, colours.finding, meaning))
    if node.duplicate_names:
        badges.append(Badge("!", colours.error, "The file gave a name twice."))
    elif any(each.has_errors for each in node.cpds):
        badges.append(
            Badge("!", colours.error, "Its table has an error. The checker says what it is.")
        )
    elif contents.withheld_by is not None:
        meaning = f"It has no belief, since “{contents.withheld_by}” has an error."
        badges.append(Badge("!", colours.error, meaning, solid=False))
    elif contents.unidentified:
        meaning = "Not identifiable: the cases can't settle what the intervention does here."
        badges.append(Badge("!", colours.warning, meaning))
    elif any(each.has_untouched_rows for each in node.cpds):
        badges.append(Badge("?", colours.warning, "Some rows are not yet filled in.", solid=False))
    if node.is_unmeasured:
        why = "it is marked so" if node.unmeasured else "the cases had no values for it"
        badges.append(Badge("U", colours.muted, f"Unmeasured: {why}."))
    if role := node.causal_role:
        sign = "X" if role is CausalRole.EXPOSURE else "Y"
        badges.append(Badge(sign, colours.accent, f"Causal role: {role}", solid=False))
    if contents.overridden:
        meaning = "Overridden: this instance has a table of its own, and not its template's."
        badges.append(Badge("own", colours.warning, meaning))
    if timing := _TIMINGS.get(node.variable.timing):
        badges.append(Badge(timing[0], colours.muted, timing[1], solid=False))
    return badges


def describe_card(node: Node, contents: CardContents, colours: Colours) -> str:
    """All that the card shows or had to cut short, for tooltips and screen readers."""
    lines = [node.label if node.caption == node.name else f"{node.label} ({node.name})"]
    lines += [node.note[:600] + "…" * (len(node.note) > 600)] if node.note else []
    lines += [_KINDS[node.kind].format(contents.measure)] if contents.utilities is not None else []
    badges = [role_badge(node, colours), *status_badges(node, contents, colours)]
    lines += [f"[{badge.sign}] {badge.meaning}" for badge in badges if badge is not None]
    if contents.quantity is not None:
        figures = contents.quantity.mean_text(contents.unit), contents.quantity.interval_text
        lines.append(f"{', '.join(figures)}. {contents.accuracy}")
    if contents.errors is not None:
        lines.append("Approximate: the whiskers span two standard errors each way.")
    return "\n".join(lines)
