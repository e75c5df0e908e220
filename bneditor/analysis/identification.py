"""How an effect is identified, as a `Result`: the verdict, the formula and the minimal sets."""

from bneditor.analysis.graph.identification import Identification
from bneditor.analysis.overlay import NodeMark, Overlay
from bneditor.analysis.results import Column, Result, Row, Table


def identification_result(found: Identification) -> Result:
    """Word an `Identification`, and mark its nodes on the canvas."""
    rows = []
    for names in map(found.listed, found.sets):
        text = ", ".join(names) or "Nothing (the empty set)"
        nodes = tuple(dict.fromkeys(found.cards[name] for name in names))
        rows.append(Row((text,), text, nodes=nodes))
    title = f"{'Some of the minimal' if found.has_more_sets else 'Minimal'} adjustment sets"
    marks = {found.cause: NodeMark("accent", "cause"), found.effect: NodeMark("accent", "effect")}
    marks |= dict.fromkeys(found.covariates, NodeMark("success", "adjusted for"))
    marks |= dict.fromkeys(found.mediators, NodeMark("finding", "front door"))
    cards = {found.cards[name]: mark for name, mark in marks.items()}
    return Result(
        "Causal effect",
        found.verdict + f"\n{found.formula}." * bool(found.formula),
        [Table(title, [Column("Adjust for")], rows)] * bool(rows),
        Overlay("The ringed nodes are those in the formula.", cards, depends_on_evidence=False),
    )
