"""Reading the nodes of GeNIe and their tables."""

import re
from xml.etree.ElementTree import Element

from bneditor.formats.bif import stand_ins
from bneditor.formats.draft import Draft, NodeDraft
from bneditor.formats.expressions.importer import give_formula
from bneditor.formats.expressions.languages import GENIE
from bneditor.formats.expressions.state_numbers import keep_numbers
from bneditor.formats.expressions.terms import Term, parse
from bneditor.formats.other_comments import keep_xml_comments
from bneditor.formats.xdsl import metadata
from bneditor.formats.xdsl.plate import Plate
from bneditor.formats.xdsl.utilities import (
    SUMS,
    formula_names,
    in_own_units,
    read_formula,
    read_weights,
)
from bneditor.formats.xml_tree import XmlDraft, text_in
from bneditor.model.intervals import interval_names, number_names
from bneditor.model.variable import ANY_NUMBER, Kind

_KINDS = {
    "cpt": Kind.CHANCE,
    "deterministic": Kind.CHANCE,
    "noisymax": Kind.CHANCE,
    "equation": Kind.CHANCE,
    "decision": Kind.DECISION,
    "utility": Kind.UTILITY,
}
_NUMBERS = {"cpt": "probabilities", "utility": "utilities"}
_OTHERS = {"equation": "equation nodes without an equation", "noisyadder": "noisy adders"}


def read(text: str) -> Draft:
    draft = XmlDraft(text)
    root = draft.root
    if (nodes := root.find("nodes")) is None:
        raise draft.error("Expected a “nodes” element.", 0)
    plate = Plate(draft, list(nodes))
    gone = _unreadable(draft, nodes, plate)
    kept = [element for element in nodes if element.get("id", "") not in gone]
    sums = [element.get("id", "") for element in kept if element.tag in SUMS]
    formulas = formula_names(draft, plate, sums)
    own = (each for each in kept if each.tag not in SUMS or each.get("id", "") in formulas)
    tables = {element: _declare(draft, element) for element in own}
    for element, node in tables.items():
        node.timing = plate.timings[node.name]
        parents = text_in(element.find("parents")).split()
        draft.attach(node.name, parents, node.at, of_utilities=element.tag in SUMS)
    tables |= _later_tables(draft, plate)
    for element, node in tables.items():
        if element.tag not in ("noisymax", "equation", *SUMS):
            draft.reserve(node)
    genie = root.find("extensions/genie")
    by_pyagrum = genie is not None and "agrum" in genie.get("app", "").lower()
    by_pyagrum |= bool(re.search(r"<!--[^>]*created by pyAgrum", draft.text[:300]))
    for element, node in tables.items():
        _read_table(draft, node, element, by_pyagrum)
    read_weights(draft, plate, [name for name in sums if name not in formulas])
    draft.complete = in_own_units
    metadata.describe_network(draft, genie)
    keep_xml_comments(draft)
    stand_ins.restore(draft)
    return draft


def _unreadable(draft: XmlDraft, nodes: Element, plate: Plate) -> set[str]:
    others = [
        element
        for element in nodes
        if element.tag not in (*_KINDS, *SUMS)
        or (element.tag == "equation" and element.find("definition") is None)
    ]
    if not others:
        return set()
    causes = {
        e.get("id", ""): _OTHERS.get(e.tag, f"nodes of the kind {e.tag[:20]}") for e in others
    }
    parents = {
        name: [parent for table in tables for parent, _ in table.parents]
        for name, tables in plate.tables.items()
    }
    return draft.omit(causes, parents, draft.at[others[0]])


def _declare(draft: XmlDraft, element: Element) -> NodeDraft:
    """Outcomes that are intervals or point values need no identifiers."""
    name, at = element.get("id", ""), draft.at[element]
    states = [state.get("id", "") for state in element.findall("state")]
    values, are_bounds = tuple[float, ...](), element.find("pointvalues") is None
    if element.tag == "equation":
        states, values = _discretisation(draft, element)
    for numeric in element.findall("intervals") or element.findall("pointvalues"):
        values = tuple(draft.array(text_in(numeric), draft.at[numeric]).tolist())
    if values:
        names = interval_names(values) if are_bounds else number_names(values)
        if states and len(states) != len(names):
            tag = "intervals" if are_bounds else "pointvalues"
            raise draft.error(f"“{name}” has {len(states)} states, but {tag} for {len(names)}.", at)
        states = [state or other for state, other in zip(states or names, names, strict=True)]
    node = draft.declare(name, tuple(states), [], at, _KINDS.get(element.tag, Kind.UTILITY))
    metadata.describe_node(draft, node, element)
    if (mark := f'{metadata.LABELLED} = "true"') in node.properties:
        node.properties.remove(mark)
    elif values and are_bounds:
        node.bounds = values
    elif values:
        keep_numbers(node, values)
    return node


def _discretisation(draft: XmlDraft, element: Element) -> tuple[list[str], tuple[float, ...]]:
    """An equation's intervals are what the tables of its children go by. Most have none."""
    intervals, definition = element.findall("discretization/interval"), element.find("definition")
    if not intervals or definition is None:
        return [], ANY_NUMBER
    bounds = [definition.get("lower", "-inf"), *(each.get("upper", "inf") for each in intervals)]
    values = draft.array(" ".join(bounds), draft.at[element])
    return [each.get("id", "") for each in intervals], tuple(values.tolist())


def _read_equation(draft: XmlDraft, node: NodeDraft, source: str) -> None:
    def translate() -> Term:
        return GENIE.read(parse(source.partition("=")[2]), node.name)

    give_formula(draft, node, GENIE, source, translate)


def _later_tables(draft: XmlDraft, plate: Plate) -> dict[Element, NodeDraft]:
    tables = {}
    for name, node in draft.named.items():
        for element, _, parents in plate.tables[name][1:]:
            if _KINDS.get(element.tag) != node.kind:
                cause = f"The later table of “{name}” is of another kind than its first."
                raise draft.error(cause, draft.at[element])
            tables[element] = draft.add_later(node, parents, draft.at[element])
            tables[element].bounds = node.bounds
    draft.steps = plate.steps
    if plate.exists and not tables and all(map(plate.repeats, draft.named)):
        draft.notices.append(
            "Nothing links the steps of the temporal plate, so one step is opened."
        )
    return tables


def _read_table(draft: XmlDraft, node: NodeDraft, element: Element, backwards: bool) -> None:
    if element.tag in _NUMBERS:
        if (holder := element.find(_NUMBERS[element.tag])) is not None:
            at = draft.at[holder]
            draft.fill(node, draft.array(holder.text or "", at), at, backwards)
    elif element.tag == "equation":
        _read_equation(draft, node, text_in(element.find("definition")))
    elif element.tag in SUMS:
        read_formula(draft, node, element)
    elif element.tag == "deterministic":
        node.rule = {"kind": "deterministic", "parameters": _outcomes(draft, node, element)}
    elif element.tag == "noisymax":
        node.rule = {"kind": "noisy-max", "parameters": _noisy_max(draft, node, element)}


def _outcomes(draft: XmlDraft, node: NodeDraft, element: Element) -> dict[str, object]:
    # Outcomes without identifiers can be named only by their index.
    indices = {str(index): index for index in range(len(node.states))}
    indices |= {state: index for index, state in enumerate(node.states)}
    try:
        return {"outcomes": [indices[s] for s in text_in(element.find("resultingstates")).split()]}
    except KeyError as unknown:
        cause = f"“{node.name}” has no state “{unknown.args[0][:40]}”."
        raise draft.error(cause, draft.at[element]) from None


def _noisy_max(draft: XmlDraft, node: NodeDraft, element: Element) -> dict[str, object]:
    """`strengths` says whose state each row of `parameters` is for. The last row is the leak."""
    at, size = draft.at[element], len(node.states)
    counts = [len(parent.states) for parent in node.parents or ()]
    numbers = draft.array(text_in(element.find("parameters")), at)
    if len(numbers) != (wanted := (sum(counts) + 1) * size):
        cause = (
            f"The noisy-MAX “{node.name}” needs {wanted:,} parameters, but has {len(numbers):,}."
        )
        raise draft.error(cause, at)
    rows = numbers.reshape(-1, size).tolist()
    strengths = draft.array(text_in(element.find("strengths")), at).tolist()
    effects, start = [], 0
    for count in counts:
        order = strengths[start : start + count] if strengths else list(range(count))
        by_state = dict(zip(order, rows[start : start + count], strict=False))
        if by_state.keys() != set(range(count)):
            cause = f"The strengths of “{node.name}” must list each state of each parent once."
            raise draft.error(cause, at)
        effects.append([by_state[state] for state in range(count)])
        start += count
    return {"effects": effects, "leak": rows[-1], "severity": list(range(size))}
