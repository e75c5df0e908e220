"""States, colours, roles and looks, for all the selected nodes at once."""

from dataclasses import replace
from functools import partial

from bneditor.drawing.alignment import with_annotation
from bneditor.drawing.colours import LIGHT
from bneditor.model.edits import update_nodes
from bneditor.model.network import Network
from bneditor.model.node import CausalRole, Display, Role
from bneditor.model.presets import PRESETS, Preset, apply_preset
from bneditor.ui.canvas.actions.base import Actions
from bneditor.ui.commands import Command

_COLOUR_NAMES = ("Blue", "Orange", "Green", "Pink", "Sky blue", "Red", "Yellow", "Grey")
COLOURS = {"No colour": "", **dict(zip(_COLOUR_NAMES, LIGHT.series, strict=True))}


class Styling(Actions):
    def commands(self) -> list[Command]:
        roles = {"No role": None, **{role.capitalize(): role for role in Role}}
        causal_roles = {"Neither": None, **{role.capitalize(): role for role in CausalRole}}
        return [
            *(
                self.command(
                    "Node/States:look", p.title, partial(self._apply, p), when=self.has_nodes
                )
                for p in PRESETS
            ),
            *(self._option("Show as", d.capitalize(), "display", d) for d in Display),
            self.command(
                "Node/Show as:look",
                "With its table",
                lambda: self._set("Show table", "shows_table", not self.node.shows_table),
                "Shift+T",
                when=self.has_nodes,
                checked=partial(self._has, "shows_table", True),
            ),
            *(self._option("Role", title, "role", role) for title, role in roles.items()),
            *(self._option("Causal role", t, "causal_role", r) for t, r in causal_roles.items()),
            self.command(
                "Node:look",
                "Unmeasured",
                self._toggle_unmeasured,
                when=self.has_nodes,
                checked=partial(self._has, "is_unmeasured", True),
            ),
            *(
                self.command(
                    "Node/Colour:look",
                    title,
                    partial(self._colour, colour),
                    when=self.has_things,
                    checked=partial(self._has, "colour", colour),
                )
                for title, colour in COLOURS.items()
            ),
        ]

    def _option(self, menu: str, title: str, field: str, value: object) -> Command:
        run, checked = partial(self._set, menu, field, value), partial(self._has, field, value)
        return self.command(f"Node/{menu}:look", title, run, when=self.has_nodes, checked=checked)

    def _has(self, field: str, value: object) -> bool:
        return self.has_nodes() and getattr(self.node, field) == value

    def _set(self, label: str, field: str, value: object) -> None:
        self.session.edit(label, lambda net: update_nodes(net, self.names, **{field: value}))

    def _toggle_unmeasured(self) -> None:
        is_on = self.node.is_unmeasured
        marks = {"unmeasured": False, "had_no_column": False} if is_on else {"unmeasured": True}
        label = "Mark as measured" if is_on else "Mark as unmeasured"
        self.session.edit(label, lambda net: update_nodes(net, self.names, **marks))

    def _apply(self, preset: Preset) -> None:
        names = self.names
        self.session.edit_in_background("Set states", lambda n, _: apply_preset(n, names, preset))

    def _colour(self, colour: str) -> None:
        def paint(network: Network) -> Network:
            for index in self.model.annotations:
                painted = replace(network.annotations[index], colour=colour)
                network = with_annotation(network, index, painted)
            return update_nodes(network, self.names, colour=colour)

        self.session.edit("Colour", paint)
