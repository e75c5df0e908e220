"""Writing the graph for Graphviz."""

from bneditor.formats.dialect import tame
from bneditor.formats.format import Format, Written
from bneditor.formats.identifiers import words_for
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.variable import Kind

_SHAPES = {Kind.CHANCE: "ellipse", Kind.DECISION: "box", Kind.UTILITY: "diamond"}
_NOTICE = (
    "DOT holds the graph alone, with its labels, colours and positions. "
    "States, tables and all else are left out, and bneditor can't open the file again."
)


def write(network: Network) -> Written:
    names = dict(zip(network, map(_quoted, words_for(list(network), "n")), strict=True))
    lines = [f"digraph {_quoted(network.name)} {{"]
    lines += [f"  {names[node.name]} [{', '.join(_attributes(node))}];" for node in network.nodes]
    lines += [f"  {names[parent]} -> {names[child]};" for parent, child in network.arcs()]
    lines += [
        f'  {names[parent]} -> {names[child]} [style=dashed, label="{lag}", constraint=false];'
        for parent, child, lag in network.temporal_arcs
    ]
    return Written("\n".join([*lines, "}\n"]), (_NOTICE,))


def _attributes(node: Node) -> list[str]:
    attributes = [f"label={_quoted(node.label)}", f"shape={_SHAPES[node.kind]}"]
    if node.colour:
        attributes += [f"color={_quoted(node.colour)}", "penwidth=2"]
    if node.position is not None:
        attributes.append(f'pos="{round(node.position[0])},{round(-node.position[1])}!"')
    return attributes


def _quoted(text: str) -> str:
    """Graphviz would act on a backslash or an entity."""
    escaped = tame(text).replace("&", "&amp;").replace("\\", "\\\\").replace('"', '\\"')
    return '"' + escaped.replace("\n", "\\n") + '"'


DOT = Format("dot", "Graphviz DOT", (".dot", ".gv"), write)
