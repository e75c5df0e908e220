"""Which beliefs under an intervention the cases that a model was learned from can't settle."""

from collections.abc import Iterable, Mapping

from bneditor.inference.causal_graph import CausalGraph
from bneditor.inference.lowering import unrolled
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.rows import Origin
from bneditor.model.scenarios import Scenario
from bneditor.text import quoted_list

Unidentified = Mapping[str, tuple[str, ...]]
"""For each node whose belief isn't identifiable, the hidden nodes on which it rests."""


def was_learned_with_hidden_nodes(model: Network) -> bool:
    return any(node.had_no_column for node in model.nodes)


def unidentified(model: Network, entered: Scenario, names: Iterable[str]) -> Unidentified:
    """Find which of some nodes' beliefs could differ between models that fit the cases alike."""
    if not (entered.interventions and was_learned_with_hidden_nodes(model)):
        return {}
    lowered = unrolled(model.entering(entered))
    network, forced = lowered.network, lowered.network.interventions
    parents, given = {node.name: node.parents for node in network.nodes}, []
    for name, finding in network.findings.items():
        # A finding that leaves doubt acts as an observed child.
        given.append(name if isinstance(finding, str | float) else f"\0{name}")
        parents.setdefault(given[-1], (name,))
    sources = {name: model[lowered.origin(name).name] for name in network}
    hidden = frozenset(name for name in network if sources[name].had_no_column)
    graph, found = CausalGraph(parents, hidden), {}
    after, moved = graph.cut(into=forced), graph.descendants(forced)
    for name in names:
        if (own := lowered.name(name)) in forced or own in given:
            continue
        if moved.isdisjoint([own, *given]):
            continue
        used = after.ancestors([own, *given]).intersection(network).difference(forced)
        learned = (each for each in used if _may_be_learned(sources[each]))
        guessed = {n for each in learned for n in (each, *parents[each]) if n in hidden}
        if guessed and not graph.identifies(own, forced, given):
            found[name] = tuple(sorted({sources[each].name for each in guessed}))
    return found


def unidentified_text(found: Unidentified) -> str:
    """Say why some beliefs are not identifiable. Empty if there are none."""
    hidden = quoted_list(name for names in found.values() for name in names)
    return bool(found) * (
        f"The effect of the intervention on {quoted_list(found)} is not identifiable: the cases "
        f"had no values for {hidden}, so they and the arcs can't settle it. "
        "Another start of EM may fit as well, and give other figures."
    )


def _may_be_learned(node: Node) -> bool:
    """A rule doesn't record where its numbers came from."""
    return any(cpd.rule or (cpd.rows.origins == Origin.LEARNED).any() for cpd in node.cpds)
