"""The saved fields of variables, nodes and networks, each declared once.

Saving, opening, the clipboard, every export with its list of losses, and the comparison of versions
all follow from these declarations. docs/bif.md describes each key.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from bneditor.formats import records
from bneditor.formats.learning_records import learning_data, learning_from
from bneditor.formats.properties import data_property, text_property
from bneditor.formats.report_records import plan_data, plan_from, sources_data, sources_from
from bneditor.model.cpd import CPD
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.variable import Kind, Timing, Variable
from bneditor.text import shortest_text


@dataclass(frozen=True)
class Field:
    """An attribute that is saved as the property `bneditor_KEY`, unless it has its default."""

    name: str
    word: str
    """What a comparison of versions calls it. Empty if it is compared in another way, or not."""
    plural: str
    """What an export calls it when a format can't show it."""
    write: Callable[[Any], Any] = str
    """Makes text of the value or, with `is_data`, something that JSON can hold."""
    read: Callable[[Any], Any] = str
    """The reverse. It raises one of `records.UNFIT` if the file's value won't do."""
    is_data: bool = False
    item_key: str = ""
    """For a tuple that is saved as one property for each item: their key."""
    is_layout: bool = False
    """It changes only how the canvas looks."""

    @property
    def key(self) -> str:
        return self.item_key or self.name

    def properties(self, value: Any) -> Iterator[str]:
        spell = data_property if self.is_data else text_property
        for item in value if self.item_key else [value]:
            if written := self.write(item):
                yield from spell(self.key, written)


_data = partial(Field, is_data=True)
_flag = partial(Field, write=lambda _: "yes", read={"yes": True}.__getitem__)

VARIABLE_FIELDS = (
    Field(
        "kind", "kind", "kinds of node", records.kind_text, {"decision": Kind.DECISION}.__getitem__
    ),
    Field("timing", "timing", "which nodes exist only once", read=Timing),
    _data("bounds", "", "numeric bounds", list, records.numbers_from),
)

# `Node.updated` checks and coerces what is read.
NODE_FIELDS = (
    Field("weight", "weight", "weights", shortest_text),
    Field("criterion", "criterion", "utilities' criteria"),
    Field("counted", "steps counted", "the steps at which utilities count"),
    # An export says where forgetting changes the solution.
    Field("remembers", "memory", "", lambda _: "no", {"no": False}.__getitem__),
    Field("title", "title", "titles"),
    Field("note", "note", "notes"),
    Field("group", "group", "groups"),
    Field("unit", "unit", "units"),
    Field("colour", "colour", "colours", is_layout=True),
    Field("role", "role", "roles"),
    Field("display", "display", "how cards are shown", is_layout=True),
    _flag("shows_table", "table", "how cards are shown", is_layout=True),
    Field("causal_role", "causal role", "exposures and outcomes"),
    _flag("unmeasured", "mark as unmeasured", "which nodes are unmeasured"),
    _flag("had_no_column", "lack of a column", "which nodes are unmeasured"),
    Field("observing_cost", "cost of observing", "costs", shortest_text),
    Field("repair_cost", "cost of repair", "costs", shortest_text),
    _data("duplicate_names", "", "duplicate names", list, records.texts_from),
    _data("faults", "fault states", "which states are faults", list, records.texts_from),
    _data("sources", "sources", "sources", sources_data, sources_from),
    _data("comments", "comments", "comments", records.comments_data, records.comments_from),
)

# A value with a method `after` follows the nodes and states that another program renames.
NETWORK_FIELDS = (
    Field("note", "note", "notes"),
    _data("constants", "constants", "named constants", dict, records.constants_from),
    _data("distributions", "distributions", "constants' distributions", dict, records.named_texts),
    _data("criteria", "criteria", "criteria", records.criteria_data, records.criteria_from),
    _data(
        "risk_attitude",
        "attitude to risk",
        "the attitude to risk",
        records.risk_data,
        records.risk_from,
    ),
    _data(
        "expectations",
        "expectations",
        "expectations",
        records.expectation_data,
        records.expectation_from,
        item_key="expectation",
    ),
    _data(
        "scenarios",
        "",
        "scenarios",
        records.scenario_data,
        records.scenario_from,
        item_key="scenario",
    ),
    _data(
        "annotations",
        "notes or frames on the canvas",
        "frames or notes on the canvas",
        records.annotation_data,
        records.annotation_from,
        item_key="annotation",
        is_layout=True,
    ),
    _data(
        "groups",
        "groups",
        "groups' outputs and links to templates",
        records.group_data,
        records.group_from,
        item_key="group_details",
    ),
    _data("comments", "comments", "comments", records.comments_data, records.comments_from),
    _data(
        "learning_record",
        "record of learning",
        "how cases are read",
        learning_data,
        learning_from,
    ),
    _data("report", "choices for the report", "choices for the report", plan_data, plan_from),
)

PLURALS = {
    **{field.key: field.plural for field in (*VARIABLE_FIELDS, *NODE_FIELDS, *NETWORK_FIELDS)},
    # These hold names, tables and findings, which are no plain attributes.
    "name": "exact names",
    "states": "exact names of states",
    "position": "positions",
    "generator": "rules, which are written out as tables",
    "origins": "where rows came from",
    "seen": "where rows came from",
    "locks": "locked cells",
    "confidence": "rows' confidence",
    "findings": "findings",
    "interventions": "interventions",
    "series": "the timeline",
    "slices": "the repetition in time, of which it gets the first slices",
    "later": "rules, locks and origins in the tables of later steps",
    "note_looks": "colours or sizes of notes on the canvas",
    "other": "other programs' properties",
    "other_of_table": "other programs' properties",
    # Users never see these.
    **dict.fromkeys(
        ("version", "foreign_positions", "utility", "checks", "known_as", "stands_for"), ""
    ),
}
"""Every key of a property, with what an export calls it."""

_VARIABLE = Variable("Blank", ("yes", "no"))
_NODE = Node(0, CPD.blank((_VARIABLE,)))
DEFAULTS = {
    field.name: getattr(blank, field.name)
    for blank, fields in (
        (_VARIABLE, VARIABLE_FIELDS),
        (_NODE, NODE_FIELDS),
        (Network(), NETWORK_FIELDS),
    )
    for field in fields
}


def saved_values(owner: Node | Network) -> Iterator[tuple[Field, Any]]:
    """Yield each field of a network, or of a node and its variable, with its value."""
    if isinstance(owner, Node):
        yield from ((field, getattr(owner.variable, field.name)) for field in VARIABLE_FIELDS)
    fields = NODE_FIELDS if isinstance(owner, Node) else NETWORK_FIELDS
    yield from ((field, getattr(owner, field.name)) for field in fields)


def changed_fields(old: Node | Network, new: Node | Network) -> list[Field]:
    """List the fields that have a `word`, and differ between two nodes or two networks."""
    pairs = zip(saved_values(old), saved_values(new), strict=True)
    return [field for (field, before), (_, after) in pairs if field.word and before != after]
