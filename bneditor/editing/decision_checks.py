"""The checker's findings about an influence diagram as a whole."""

from collections.abc import Iterator
from functools import partial

from bneditor.editing.problems import Problem, Repair, Severity
from bneditor.model.diagrams import schedule_of, unordered_text
from bneditor.model.edits import add_arc
from bneditor.model.graph import reach
from bneditor.model.network import Network
from bneditor.model.variable import Kind


def decision_problems(network: Network) -> Iterator[Problem]:
    if not network.decisions:
        return
    for first, second in schedule_of(network, set(network.decisions)).unordered:
        labels = network.label_of(first), network.label_of(second)
        mend = Repair(f"Add {' → '.join(labels)}", partial(add_arc, parent=first, child=second))
        yield Problem(Severity.ERROR, unordered_text(*labels), second, repair=mend)
    if not network.utilities:
        message = "There is no utility, so all options are equally good. Add a cost or a benefit."
        yield Problem(Severity.NOTE, message, network.decisions[0])
        return
    weighty = reach((n for n in network.utilities if network[n].weight), partial(_movers, network))
    for name in network.decisions:
        if name not in weighty:
            label = network.label_of(name)
            message = f"No utility depends on “{label}”, so all its options are equally good."
            yield Problem(Severity.NOTE, message, name)


def _movers(network: Network, name: str) -> list[str]:
    """Just knowing of an earlier decision gives a later one nothing."""
    node = network[name]
    return [p for p in node.parents if not node.kind is network[p].kind is Kind.DECISION]
