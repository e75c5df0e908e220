"""Asks how many instances of a template to place, and what each takes from the one before."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QScrollArea, QWidget

from bneditor.drawing.layout import with_all_placed
from bneditor.drawing.text import elide
from bneditor.editing.submodels import add_instances, make_template, possible_chains
from bneditor.job import Job
from bneditor.model.group_edits import fold_groups, update_group
from bneditor.model.network import Network
from bneditor.model.submodels import inputs_of, instances_of
from bneditor.ui.canvas.view import CanvasView
from bneditor.ui.widgets.basics import STRETCH, button, column, paragraph, row
from bneditor.ui.widgets.fields import Options, form, whole_number

_MOST_INSTANCES = 1000
_SHARED = "All share this one"


class InstancesDialog(QDialog):
    def __init__(self, view: CanvasView, path: str) -> None:
        super().__init__(view)
        self._model, self._path, network = view.model, path, view.model.session.network
        self.setWindowTitle("Place instances")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.count = whole_number("Instances to add", 1, _MOST_INSTANCES, 1)
        self.feeds = {
            name: Options(network[name].caption, feeds)
            for name, feeds in _feeds(network, path).items()
        }
        for name, feed in _last_feeds(network, path).items():
            if name in self.feeds:
                self.feeds[name].choose(feed)
        self.fold = QCheckBox("Fold them all")
        self.fold.setChecked(network.by_path[path].folded)
        inputs = ((elide(network[n].caption, 160, 13), feeds) for n, feeds in self.feeds.items())
        fields, scroller = QWidget(), QScrollArea()
        fields.setLayout(form(("Instances to add", self.count), *inputs))
        scroller.setWidget(fields)
        scroller.setWidgetResizable(True)
        scroller.setFrameShape(QScrollArea.Shape.NoFrame)
        about = f"“{network.by_path[path].title}” is the template, and edits to it reach them all."
        about += " Choose where each gets its inputs." * bool(self.feeds)
        place = button("Place", self._place, "primary")
        buttons = row(STRETCH, button("Cancel", self.reject), place)
        self.setLayout(
            column(paragraph(about), scroller, self.fold, buttons, margin=14, spacing=10)
        )
        self.setMinimumWidth(440)
        place.setDefault(True)
        self.count.setFocus()
        self.count.selectAll()

    def _place(self) -> None:
        model, path, count, fold = (
            self._model,
            self._path,
            self.count.value(),
            self.fold.isChecked(),
        )
        fed = {name: feeds.value for name, feeds in self.feeds.items() if feeds.value}
        chain = {name: output for name, output in fed.items() if output != name}
        shared = {name: name for name in fed if name not in chain}

        def place(network: Network, _: Job) -> Network:
            outputs = [*network.group(path).outputs, *chain.values()]
            network = update_group(with_all_placed(network), path, outputs=outputs)
            network = add_instances(network, path, count, chain, shared)
            paths = [path, *(each.path for each in instances_of(network, path))]
            return fold_groups(network, paths) if fold else network

        parent = model.session.network.by_path[path].parent if model.geometry.view.entered else ""
        model.session.edit_in_background("Place instances", place, lambda: model.enter(parent))
        self.accept()


def _feeds(network: Network, path: str) -> dict[str, dict[str, object]]:
    """What can feed each input: a copy, itself, or a node of the template, outputs first."""
    group = network.by_path[path]
    inner = (name for name in reversed(network.members[path]) if network[name].parents)
    inputs = group.inputs if group.is_template else None
    trial = make_template(network, path, inputs, [*group.outputs, *inner])
    feeds: dict[str, dict[str, object]] = {
        name: {"Each has its own": None, _SHARED: name}
        if name in trial.members[path]
        else {_SHARED: None}
        for name in inputs_of(trial, path)
    }
    for name, output in possible_chains(trial, path):
        feeds[name][f"From the previous {network[output].caption}"] = output
    return feeds


def _last_feeds(network: Network, path: str) -> dict[str, str]:
    """What feeds the last instance, by the template's names, so that more go on in the same way."""
    instances = instances_of(network, path)
    if not instances:
        return {}
    before = {own: name for name, own in instances[-2].links.items()} if instances[1:] else {}
    inside = network.members[path]
    links = instances[-1].links.items()
    return {name: own if own in inside else before.get(own, "") for name, own in links}
