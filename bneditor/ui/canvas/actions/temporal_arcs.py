"""Arcs from earlier slices, and nodes that exist once, by keyboard and menu."""

from functools import partial

from bneditor.errors import ModelError
from bneditor.model.network import Network
from bneditor.model.time_edits import add_temporal_arc, free_lag, set_lag, set_timing
from bneditor.model.variable import Timing
from bneditor.ui.canvas.actions.base import Actions
from bneditor.ui.commands import Command
from bneditor.ui.time.step_bar import TIMINGS


class TimeActions(Actions):
    def commands(self) -> list[Command]:
        link = partial(self.command, "Add:link", when=self.has_nodes)
        return [
            link("Loop from its own past", self._loop, "O", icon="arrow-clockwise"),
            link("Link to a later step of…", self._link, "Shift+L", icon="clock-clockwise"),
            self.command(
                "Node/Arc:structure",
                "Set how far back the arc reaches…",
                self._ask_lag,
                "Shift+O",
                icon="clock-counter-clockwise",
                when=lambda: len(self.model.arc or ()) > 2,
                needs="a selected temporal arc",
            ),
            *(
                self.command(
                    "Node/In time:link",
                    title,
                    partial(self._set_timing, timing),
                    when=self.has_nodes,
                    checked=partial(self._has_timing, timing),
                )
                for timing, title in TIMINGS.items()
            ),
        ]

    def _has_timing(self, timing: Timing) -> bool:
        return self.has_nodes() and self.node.variable.timing is timing

    def _set_timing(self, timing: Timing) -> None:
        self.session.edit("Change timing", partial(set_timing, names=self.names, timing=timing))

    def _loop(self) -> None:
        self.session.edit("Add loop", partial(_linked, pairs=[(n, n) for n in self.names]))

    def _link(self) -> None:
        parents = self.names

        def accept(child: str) -> None:
            linked = _linked(self.session.network, [(parent, child) for parent in parents])
            self.session.edit("Add arc", lambda _: linked)

        names = list(self.session.network)
        self.prompt.choice(self.header_of(self.node), "Which node, a step later?", names, accept)

    def _ask_lag(self) -> None:
        assert self.model.arc is not None
        tail, head, lag = self.model.arc
        parent, child = self.model.names([tail, head])

        def accept(text: str) -> None:
            if not (text.isdecimal() and len(text) < 10):
                raise ModelError("Type a whole number of steps, such as 2.")
            moved = set_lag(self.session.network, parent, child, lag, int(text))
            self.session.edit("Change the arc's reach", lambda _: moved)
            self.model.select(arc=(tail, head, int(text)))

        self.prompt.line(self.header_of(self.model.node(head)), "Steps back", str(lag), accept)


def _linked(network: Network, pairs: list[tuple[str, str]]) -> Network:
    for parent, child in pairs:
        network = add_temporal_arc(network, parent, child, free_lag(network[child], parent))
    return network
