"""The canvas's cards as SVG, and the same nodes as a list, with the parts that the script updates.

An element with `data-node` shows that node. Its `.row`s each have a `.label`, a `.figure` and a
`.bar`. Where there are fewer rows than states, the script chooses the states that they show.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from bneditor.drawing import cards
from bneditor.drawing.arrangement import Arrangement
from bneditor.drawing.card_contents import CardContents, describe_card, status_badges
from bneditor.drawing.card_shapes import card_shapes
from bneditor.drawing.colours import Colours
from bneditor.drawing.group_shapes import folded_shapes
from bneditor.drawing.network_picture import arranged_picture
from bneditor.drawing.picture import svg_element
from bneditor.drawing.shapes import Box, Ellipse, Path, Rectangle, Shape, Text
from bneditor.drawing.spatial_index import SpatialIndex
from bneditor.export.page.shell import escaped
from bneditor.model.group import Group
from bneditor.model.network import Network
from bneditor.model.node import Display, Node
from bneditor.model.variable import Kind


def diagram_svg(
    network: Network, shown: Arrangement, numbers: Mapping[str, int], colours: Colours
) -> str:
    """Draw a network that has nothing entered. `numbers` are the script's for the nodes."""
    # Cards are drawn last, so all before them is the arcs, outlines, frames and notes.
    behind = arranged_picture(network, shown, None, colours, None).shapes[: -len(shown.cards)]
    parts = ['<g aria-hidden="true">', *_backdrop(behind, network, shown, numbers), "</g>"]
    for key, box in sorted(shown.cards.items(), key=lambda card: card[1][1::-1]):
        if key < 0:
            group = shown.folded[key]
            members = " ".join(str(numbers[name]) for name in network.members[group.path])
            card = _folded(network, group, numbers, colours)
            label, marks = group.title, f'data-members="{members}"'
        else:
            node = network.by_id[key]
            card = _card(node, colours)
            label = describe_card(node, CardContents(node.variable), colours)
            marks = f'data-node="{numbers[node.name]}"'
        parts.append(
            f'<g class="card" {marks} transform="translate({box.x:.1f} {box.y:.1f})" '
            f'tabindex="0" role="group"><title>{escaped(label)}</title>{"".join(card)}</g>'
        )
    return "\n".join(parts)


def _backdrop(
    shapes: Sequence[Shape], network: Network, shown: Arrangement, numbers: Mapping[str, int]
) -> list[str]:
    """Each arc says which node it leads into, so that an intervention there can fade it."""
    parts: list[str] = []
    index = SpatialIndex(shown.cards)
    for shape in shapes:
        parts.append(svg_element(shape))
        if isinstance(shape, Path) and shape.closed:  # An arrow head, which follows its line.
            key = max(index.overlapping(Box(*shape.points[1], 0, 0).grown(1)), default=-1)
            if key >= 0:
                into = numbers[network.by_id[key].name]
                parts[-2:] = [f'<g data-into="{into}">{"".join(parts[-2:])}</g>']
    return parts


def field_html(node: Node, number: int, is_input: bool = True) -> str:
    """Give a node as an item of the list, or of a form. Only an input's rows can be clicked."""
    parts = '<i class="bar"></i><span class="label">{}</span><span class="figure"></span>'
    row = '<button class="row">{}</button>' if is_input else '<div class="row">{}</div>'
    rows = "".join(row.format(parts.format(escaped(state))) for state in node.states)
    if node.kind is Kind.UTILITY:
        rows = '<p class="figure value"></p>'
    if node.variable.is_quantity:
        entry = (
            f'<input aria-label="Finding for {escaped(node.label)}" enterkeyhint="done" '
            'placeholder="A number, &gt; 800k or 5 to 9">'
        )
        rows = (
            f'{entry * is_input}<div class="plot"><span class="remark"></span>'
            f'<svg aria-hidden="true" {_HISTOGRAM}</div><p class="ends"><span class="from"></span>'
            '<span class="to"></span></p><p class="mean"></p><p class="spread"></p>'
        )
    note = f'<p class="note">{escaped(node.note)}</p>' if node.note else ""
    return (
        f'<section class="field {node.kind}" data-node="{number}"><h3>{escaped(node.label)}</h3>'
        f'{note}{rows}<p class="summary"></p></section>'
    )


def _placeholder(node: Node) -> CardContents:
    """Contents that make a card draw every part that may ever show."""
    count = len(node.states)
    if node.kind is Kind.UTILITY:
        return CardContents(node.variable, utilities=(0.0,), verdict="–")
    return CardContents(node.variable, (1 / count,) * count, verdict="–")


def _density(node: Node, colours: Colours) -> Iterator[str]:
    """The parts of a quantity's card that the script fills, where the canvas has them."""
    box = cards.row_boxes(node)[0]
    foot, middle = box.bottom - 15, box.centre[0]
    yield (
        f'<svg x="{box.x + 3:g}" y="{box.y:g}" width="{box.width - 6:g}" '
        f'height="{foot - box.y:g}" {_HISTOGRAM}'
    )
    for name, text in {
        "remark": Text("", (box.right - 4, box.y + 8), colours.muted, 10, False, "end"),
        "from": Text("", (box.x, foot + 9), colours.muted, 10),
        "to": Text("", (box.right, foot + 9), colours.muted, 10, False, "end"),
        "mean": Text("", (middle, box.bottom + 8), colours.text, 12, True, "middle"),
        "spread": Text("", (middle, box.bottom + 25), colours.muted, 11, False, "middle"),
    }.items():
        yield _part(name, text)


def _card(node: Node, colours: Colours) -> Iterator[str]:
    if node.variable.is_quantity:
        body, *shapes = card_shapes(node, CardContents(node.variable), colours)
        yield from (_part("body", body), *map(svg_element, shapes))
        yield from () if node.display is Display.NAME else _density(node, colours)
        return
    contents, boxes = _placeholder(node), cards.row_boxes(node)
    body, *shapes = card_shapes(node, contents, colours)
    yield _part("body", body)
    if node.display is not Display.NAME:
        if contents.summary:
            yield _part("summary", shapes.pop())
        if node.kind is Kind.UTILITY:
            yield _part("figure", shapes.pop())
    rows: list[list[Shape]] = [[] for _ in boxes]
    pie = None
    for shape in shapes:
        at = shape.at if isinstance(shape, Text) else shape.box.centre
        if (row := cards.row_at(node, at)) is not None:
            rows[row].append(shape)
        elif not (pie and pie.holds(at)):
            pie = shape.box if isinstance(shape, Ellipse) else pie
            yield svg_element(shape)
    for box, row_shapes in zip(boxes, rows, strict=True):
        yield _pie_row(row_shapes, box, pie) if pie else _row(row_shapes)
    # A finding's badge goes on the card's edge if another has its place.
    x, y = cards.face_size(node)[0] - cards.PADDING - cards.BADGE / 2, cards.HEADER / 2 + 1
    y = -2 if status_badges(node, contents, colours) else y
    yield _part("badge", Rectangle(Box(x, y, 0, 0).grown(cards.BADGE / 2), 8, fill=colours.finding))
    yield _part("badge", Text("=", (x, y), colours.surface, 11, True, "middle"))


def _row(shapes: list[Shape], is_input: bool = True) -> str:
    parts = "".join(map(_part, ("track", "bar", "label", "figure"), shapes))
    return f'<g class="row"{_BUTTON * is_input}>{parts}</g>'


def _pie_row(shapes: list[Shape], box: Box, pie: Box) -> str:
    """Its slice is a dash of a ring that is as thick as the pie's radius."""
    key, label, figure = shapes
    assert isinstance(key, Ellipse)
    (x, y), radius = pie.centre, pie.width / 2
    return (
        f'<g class="row"{_BUTTON}>{_part("track clear", Rectangle(box, 4))}{svg_element(key)}'
        f'<circle class="bar" cx="{x:g}" cy="{y:g}" r="{radius / 2:g}" pathLength="1" '
        f'transform="rotate(-90 {x:g} {y:g})" stroke="{key.fill}" stroke-width="{radius:g}"/>'
        f"{_part('label', label)}{_part('figure', figure)}</g>"
    )


def _folded(
    network: Network, group: Group, numbers: Mapping[str, int], colours: Colours
) -> Iterator[str]:
    back, body, title, *shapes, foot = folded_shapes(network, group, _placeholder, colours)
    yield from (svg_element(back), _part("body", body), svg_element(title), _part("foot", foot))
    # Each output is a caption in bold, and then four shapes for each row.
    starts = [i for i, shape in enumerate(shapes) if isinstance(shape, Text) and shape.bold]
    for name, start, stop in zip(group.outputs, starts, [*starts[1:], len(shapes)], strict=False):
        is_input = (stop - start) // 4 == len(network[name].states) > 1
        rows = "".join(_row(shapes[i : i + 4], is_input) for i in range(start + 1, stop, 4))
        yield f'<g data-node="{numbers[name]}">{svg_element(shapes[start])}{rows}</g>'


_HISTOGRAM = (
    'class="histogram" viewBox="0 0 1 1" preserveAspectRatio="none">'
    '<path class="curve"/><path class="stems"/></svg>'
)
_BUTTON = ' role="button" tabindex="0"'


def _part(name: str, shape: Shape) -> str:
    """A shape that the script finds by its class. It holds no number until the script gives one."""
    if isinstance(shape, Text) and name in ("figure", "summary"):
        shape = replace(shape, text="")
    elif isinstance(shape, Rectangle) and name == "bar":
        return svg_element(shape).replace(" ", ' class="bar" visibility="hidden" ', 1)
    return svg_element(shape).replace(" ", f' class="{name}" ', 1)
