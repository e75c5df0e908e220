"""Templates and their instances."""

from functools import partial

from bneditor.editing import submodels
from bneditor.errors import ModelError
from bneditor.model.group import Group, is_within, lineage
from bneditor.model.submodels import (
    inputs_of,
    instance_around,
    is_alike,
    is_overridden,
    original_of,
)
from bneditor.model.variable import Kind
from bneditor.ui.canvas.actions.base import Actions
from bneditor.ui.canvas.instances_dialog import InstancesDialog
from bneditor.ui.commands import Command

_AS_TEMPLATE = "(as in the template)"


class Submodels(Actions):
    def commands(self) -> list[Command]:
        command = partial(self.command, "Node/Submodel:submodel")
        instance = partial(command, when=self._has_instance, needs="a selected instance")
        return [
            command(
                "Make a template",
                self._make_template,
                when=self._has_plain_group,
                needs="a selected group that is no template or instance",
            ),
            command(
                "Use as an input",
                self._toggle_input,
                when=self._can_be_input,
                checked=lambda: self._can_be_input() and self.node.name in self._home().inputs,
                needs="one selected node in a group that is no instance",
            ),
            command("Place instances…", self._place, when=self.has_group, needs="a selected group"),
            instance("Edit the template", self._edit_template),
            instance("Feed an input…", self._ask_input),
            command(
                "Use the template's table",
                self._revert,
                when=lambda: (
                    self.has_one_node() and is_overridden(self.session.network, self.node.name)
                ),
                needs="one selected node whose table is overridden",
            ),
            instance("Detach the instance", self._detach),
        ]

    def _instance(self) -> str:
        """The path of the instance that the selection is in, if any."""
        found = instance_around(self.session.network, self.group.path) if self.has_group() else None
        return found.path if found else ""

    def _has_instance(self) -> bool:
        return bool(self._instance())

    def _has_plain_group(self) -> bool:
        return self.has_group() and not self.group.is_template and not self._instance()

    def _make_template(self) -> None:
        self.session.edit(
            "Make a template", partial(submodels.make_template, group=self.group.path)
        )

    def _can_be_input(self) -> bool:
        is_grouped = self.has_one_node() and bool(self.node.group)
        return is_grouped and self.node.kind is not Kind.UTILITY and not self._instance()

    def _home(self) -> Group:
        """The innermost template round the node, or else its group as it would be as one."""
        network, path = self.session.network, self.node.group
        around = (network.by_path[each] for each in reversed(lineage(path)))
        found = next((group for group in around if group.is_template), None)
        return found or submodels.make_template(network, path).by_path[path]

    def _toggle_input(self) -> None:
        name, home = self.node.name, self._home()
        inputs = [each for each in home.inputs if each != name] + [name] * (name not in home.inputs)
        self.session.edit(
            "Choose inputs", partial(submodels.make_template, group=home.path, inputs=inputs)
        )

    def _place(self) -> None:
        group = self.session.network.group(self._instance() or self.group.path)
        InstancesDialog(self.view, group.template or group.path).open()

    def _edit_template(self) -> None:
        network = self.session.network
        found = original_of(network, self.node.name) if self.has_one_node() else None
        self.model.enter(network.by_path[self._instance()].template)
        if found is not None:
            self.session.reveal(found[1].name)

    def _revert(self) -> None:
        self.session.edit(
            "Use the template's table", partial(submodels.revert_override, name=self.node.name)
        )

    def _detach(self) -> None:
        self.session.edit("Detach", partial(submodels.detach_instance, instance=self._instance()))

    def _ask_input(self) -> None:
        network, path = self.session.network, self._instance()
        choices: dict[str, tuple[str, str | None]] = {}
        for name in inputs_of(network, network.by_path[path].template):
            wanted = network[name]
            choices[f"{wanted.caption} ← {_AS_TEMPLATE}"] = name, None
            for node in network.nodes:
                if is_alike(node.variable, wanted.variable) and not is_within(node.group, path):
                    choices[f"{wanted.caption} ← {node.label}"] = name, node.name

        def accept(text: str) -> None:
            if text not in choices:
                raise ModelError(f"No input and node with the same states match “{text}”.")
            fed = submodels.bind_input(self.session.network, path, *choices[text])
            self.session.edit("Feed an input", lambda _: fed)

        box = self.model.geometry.group_box(path)._replace(width=360, height=30)
        self.view.reveal(box)
        self.prompt.choice(box, "Which input, from which node?", list(choices), accept)
