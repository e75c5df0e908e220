"""GeNIe's multi-attribute utility nodes: weights where they are sums, and otherwise formulas."""

import math
import re
from dataclasses import replace
from xml.etree.ElementTree import Element

from bneditor.formats.draft import NodeDraft
from bneditor.formats.expressions.exporter import Outbound, Spelling
from bneditor.formats.expressions.importer import give_formula
from bneditor.formats.expressions.languages import GENIE
from bneditor.formats.expressions.terms import Term, Untranslatable, linear_terms, parse
from bneditor.formats.xdsl.plate import Plate
from bneditor.formats.xml_tree import XmlDraft, text_in
from bneditor.model.cpd import CPD
from bneditor.model.graph import reach
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.rules import Formula
from bneditor.model.rules.formula.expression import is_random
from bneditor.model.time_edits import MAX_LAG
from bneditor.model.variable import Kind, Timing

SUMS = ("mau", "maux")
TOTALS = {timing: f"bneditor_total_{timing.name.lower()}" for timing in Timing}
"""The nodes that we write to hold the weights of utilities."""
TOTALS[Timing.EVERY_STEP] = "bneditor_total"


def formula_names(draft: XmlDraft, plate: Plate, sums: list[str]) -> set[str]:
    """Find the nodes that can't become weights: all that are joined to one that is no sum."""
    linked: dict[str, list[str]] = {}
    curved = []
    for name in sums:
        element, _, parents = plate.tables[name][0]
        terms = [term for term, _ in parents]
        if _linear(element, terms) is None or _is_ours(element):
            curved.append(name)
        for term in terms if name not in TOTALS.values() else ():
            linked.setdefault(term, []).append(name)
            linked.setdefault(name, []).append(term)
    found = set(reach(curved, lambda name: linked.get(name, ()))).intersection(sums)
    for name in found:
        if plate.tables[name][1:]:
            cause = f"“{name}” carries a formula of utilities from step to step. In GeNIe, unroll."
            raise draft.error(cause, draft.at[plate.tables[name][0].element])
    return found


def read_formula(draft: XmlDraft, node: NodeDraft, element: Element) -> None:
    """A parent that the expression leaves out counts for nothing in GeNIe, hence its weight."""
    terms, at = [parent.name for parent in node.parents or ()], draft.at[element]
    for parent in node.parents or ():
        if parent.kind != Kind.UTILITY:
            raise draft.error(
                f"“{node.name}” can join only utilities, and not “{parent.name}”.", at
            )
        parent.weight = 0.0
    if not (source := text_in(element.find("expression"))):
        pairs = zip(_factors(draft, element, terms), terms, strict=True)
        source = " + ".join(f"{factor!r}*{term}" for factor, term in pairs) or "0"

    def translate() -> Term:
        return GENIE.read(parse(source), node.name)

    give_formula(draft, node, GENIE, source, translate)


def read_weights(draft: XmlDraft, plate: Plate, sums: list[str]) -> None:
    """Multiply the weights of nested sums through to the utilities.

    A sum follows its terms in the file. In a plate it may carry a total from step to step, so
    the weights are found for each step, and must be the same at all of them.
    """
    longest = max((plate.tables[name][-1].order for name in sums), default=0)
    steps = max(min(plate.steps or MAX_LAG, longest + 3, 2 * MAX_LAG), 1) if plate.exists else 1
    # The last sums come first, since each passes its weight on to its terms.
    copies = [
        (plate.timings[name].phase, step, index, name)
        for index, name in enumerate(sums)
        for step in range(steps if plate.repeats(name) else 1)
    ]
    waiting = {(name, step) for _, step, _, name in copies}
    weights: dict[tuple[str, int], float] = {}
    for phase, step, _, name in sorted(copies, reverse=True):
        waiting.remove((name, step))
        table = next(each for each in reversed(plate.tables[name]) if each.order <= step)
        factors = _factors(draft, table.element, [term for term, _ in table.parents])
        at, now = draft.at[table.element], steps - 1 if phase == Timing.LAST_STEP.phase else step
        for (term, lag), factor in zip(table.parents, factors, strict=True):
            copy = term, now - lag if plate.repeats(term) else 0
            weights[copy] = weights.get(copy, 0) + factor * weights.get((name, step), 1)
            if copy not in waiting and draft.find(term, at).kind != Kind.UTILITY:
                raise draft.error(f"“{name}” can add only utilities, and not “{term}”.", at)
            if not math.isfinite(weights[copy]):
                raise draft.error(f"The weights of “{name}” must be finite numbers.", at)
    for name in sums:
        if name not in TOTALS.values():
            draft.leave_out("nodes that add up utilities, whose weights are kept", name)
    for node in (node for node in draft.nodes if node.kind == Kind.UTILITY):
        own_steps = range(steps if plate.repeats(node.name) else 1)
        node.weight, *others = (weights.get((node.name, step), node.weight) for step in own_steps)
        if not all(math.isclose(other, node.weight) for other in others):
            cause = (
                f"The weight of “{node.name}” changes from step to step, as with discounting, "
                "and bneditor has one weight for all steps. In GeNIe, unroll the network."
            )
            raise draft.error(cause, node.at)


def in_own_units(network: Network) -> Network:
    """Take the criteria's worth out of the weights, into which writing multiplied it."""
    nodes = []
    for node in map(network.__getitem__, network.utilities):
        if node.name in network.parts:
            nodes.append(replace(node, weight=1.0))
        elif (factor := network.criterion(node.criterion).factor) != 1:
            weight = float(f"{node.weight / factor:.15g}") if factor else node.weight or 1.0
            nodes.append(replace(node, weight=weight))
    return network.replacing(nodes) if nodes else network


def expression(formula: Outbound, cpd: CPD) -> str:
    """Spell a formula of utilities alone, or raise `Untranslatable`."""
    assert isinstance(cpd.rule, Formula)
    if len(cpd.parts) < len(cpd.family) - 1 or is_random(cpd.rule.parsed(cpd.family)[0].tree):
        raise Untranslatable("no formula of utilities alone")
    return formula.text(formula.term, GENIE)


def can_join(network: Network) -> bool:
    """Whether GeNIe can have each utility that others lead into, as a `maux`."""
    joined = [network[name] for name in network.utilities if _has_utility_parent(network[name])]
    if network.is_dynamic or len(joined) < len(network.computed):
        return False
    try:
        for node in joined:
            spellings = [Spelling(f"u{axis}", m.states) for axis, m in enumerate(node.cpd.family)]
            expression(Outbound(node.cpd, spellings), node.cpd)
    except Untranslatable:
        return False
    return True


def _has_utility_parent(node: Node) -> bool:
    return any(member.kind is Kind.UTILITY for member in node.cpd.family[:-1])


def _is_ours(element: Element) -> bool:
    """A node that we wrote as a formula stays one, even if it is a sum."""
    return any(re.fullmatch(r"bneditor_\d+_generator", each.get("id", "")) for each in element)


def _linear(element: Element, terms: list[str]) -> list[float] | None:
    """Give the weights in an expression, [] if there is no expression, or None if it is no sum."""
    if not (source := text_in(element.find("expression"))):
        return []
    try:
        linear = linear_terms(parse(source))
    except Untranslatable:
        return None
    if linear.pop("") or not linear.keys() <= set(terms):
        return None
    return [linear.pop(term, 0.0) for term in terms]


def _factors(draft: XmlDraft, element: Element, terms: list[str]) -> list[float]:
    name, at = element.get("id", ""), draft.at[element]
    if (linear := _linear(element, terms)) is None:
        raise draft.error(f"“{name}” must be a weighted sum at later steps. In GeNIe, unroll.", at)
    factors: list[float] = linear or draft.array(text_in(element.find("weights")), at).tolist()
    if len(factors) != len(terms):
        raise draft.error(f"“{name}” needs a weight for each of its parents.", at)
    return factors
