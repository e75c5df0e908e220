"""Edits, undoes, redoes, saves, reopens and recovers at random, against a plain list of pickles."""

import itertools
import pickle
import tempfile
import warnings
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

import bneditor
from bneditor.document.document import Document, open_document
from bneditor.document.recovery import Backup, abandoned
from bneditor.editing.expectations import expect_belief
from bneditor.editing.instances import carried
from bneditor.editing.submodels import possible_chains
from bneditor.model.edits import drop_arc, drop_nodes
from bneditor.model.node import Counted
from bneditor.model.rules.formula.parser import written_name
from bneditor.model.rules.logistic import Logistic
from bneditor.model.submodels import without_misfits
from tests.formats.showcase import SHOWCASE

NAMES = st.sampled_from(["A", "a b", "a_b", "table", "温度", "1", '"; }', "<b>x</b>", "50%"])
FORMULAS = st.sampled_from(
    ["Normal({}, 2) + Rate", "Poisson(2) * {}", "If({} > 1, 0, PERT(1, 2, 4))", "Sqrt({}) + 1"]
)
PICKS = st.integers(0, 99)
has_nodes = precondition(lambda machine: len(machine.network) > 0)


def pick(choices, number):
    return list(choices)[number % len(choices)]


@cache
def sample(name):
    return bneditor.with_positions(SHOWCASE[name]())


def work_in(network):
    """Findings count only on a timeline, and the step on show never does."""
    if network.is_dynamic:
        return bneditor.show_step(network, 0)
    return bneditor.set_steps(bneditor.retract(network), 1)


def figures(network):
    """Every belief and the expected utility, in no order. None where they are slow or withheld."""
    if network.computed or len(network) > 14 or not network:
        return None
    try:
        beliefs = bneditor.Engine(network).query(network.entered)
    except bneditor.Error:
        return None
    if beliefs.withheld:
        return None
    if network.is_diagram:  # Options that tie may be chosen in another order.
        solution = beliefs.solution
        return [solution.expected_utility] if solution and not solution.is_local else None
    return sorted(chance for name in beliefs for chance in beliefs[name].values())


class Editing(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.temporary = tempfile.TemporaryDirectory()
        self.path = Path(self.temporary.name) / "model.bif"
        self.saved, self.numbers = bneditor.Network(), itertools.count()
        self.start(Document())

    def teardown(self):
        self.temporary.cleanup()

    def start(self, document):
        self.document = document
        self.steps, self.place = [pickle.dumps(self.network)], 0

    @property
    def network(self):
        return self.document.history.network

    def new_position(self):
        """A file with all its nodes in one spot is laid out as it opens."""
        return next(self.numbers) * 10.5, -3.0

    def edit(self, change, *arguments, **options):
        with suppress(bneditor.ModelError), warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # Of rules that are dropped.
            edited = carried(self.network, change(self.network, *arguments, **options))
            self.document.history.push("Edit", edited)
            self.place += 1
            self.steps[self.place :] = [pickle.dumps(edited)]

    @initialize(name=st.sampled_from([None, *SHOWCASE]))
    def sketch(self, name):
        if name:
            self.edit(lambda _: sample(name))
            return
        self.add_node("Cause", ["yes", "no"])
        self.add_node("Effect", ["low", "mid", "high"])
        self.add_arc(0, 1)
        self.write_formula("Cost", 1, "Normal({}, 2) + Rate", True)

    @rule(name=NAMES, states=st.lists(NAMES, min_size=1, max_size=3, unique=True))
    def add_node(self, name, states):
        self.edit(bneditor.add_node, name, states, position=self.new_position())

    @has_nodes
    @rule(parent=PICKS, child=PICKS)
    def add_arc(self, parent, child):
        self.edit(bneditor.add_arc, pick(self.network, parent), pick(self.network, child))

    @precondition(lambda machine: any(machine.network.arcs()))
    @rule(arc=PICKS)
    def remove_arc(self, arc):
        self.edit(drop_arc, *pick(list(self.network.arcs()), arc))

    @has_nodes
    @rule(node=PICKS, seed=PICKS, scale=st.sampled_from([1, 1, 0.5, -1, np.nan]))
    def fill_in(self, node, seed, scale):
        node = pick(self.network.nodes, node)
        *rows, states = node.cpd.shape
        table = np.random.default_rng(seed).dirichlet(np.ones(states), rows) * scale
        self.edit(bneditor.set_table, node.name, table)

    @has_nodes
    @rule(node=PICKS, state=PICKS, text=NAMES, kind=st.integers(0, 8))
    def change_node(self, node, state, text, kind):
        node = pick(self.network.nodes, node)
        name, state = node.name, pick(node.states, state)
        edits = [
            (bneditor.rename_node, name, text),
            (bneditor.add_state, name, text),
            (bneditor.remove_state, name, state),
            (bneditor.rename_state, name, state, text),
            (bneditor.set_finding, name, state),
            (bneditor.rule_out, name, state),
            (bneditor.intervene, name, state),
            (expect_belief, name, state, 0.7),
            (drop_nodes, [name]),
        ]
        self.edit(*edits[kind])

    @has_nodes
    @rule(name=NAMES, parent=PICKS, formula=FORMULAS, is_new=st.booleans())
    def write_formula(self, name, parent, formula, is_new):
        text = formula.format(written_name(pick(self.network, parent)))
        self.edit(bneditor.set_constant, "Rate", parent / 10)
        options = {"add_arcs": True, "notify": lambda _: None}
        if is_new:
            self.edit(
                bneditor.add_quantity, name, text, unit="£", position=self.new_position(), **options
            )
        else:
            self.edit(bneditor.set_formula, list(self.network)[-1], text, **options)

    @has_nodes
    @rule(node=PICKS, kind=st.integers(0, 7))
    def change_quantity(self, node, kind):
        name = pick(self.network.computed or self.network, node)
        edits = [
            (bneditor.set_finding, name, 2.5),
            (bneditor.set_finding, name, "> 1"),
            (bneditor.set_finding, name, bneditor.Readings([1, 2])),
            (bneditor.intervene, name, 3.0),
            (bneditor.set_intervals, name, [0, 0, 2, 5]),
            (bneditor.make_quantity, name),
            (bneditor.rename_constant, "Rate", f"Rate {node}"),
            (lambda net: bneditor.paste_nodes(net, bneditor.copy_nodes(net, [name])).network,),
        ]
        self.edit(*edits[kind])

    @has_nodes
    @rule(nodes=st.lists(PICKS, min_size=1, max_size=3), title=NAMES, count=st.integers(0, 2))
    def group(self, nodes, title, count):
        self.edit(bneditor.add_group, title, [pick(self.network, node) for node in nodes])
        if count and self.network.groups and len(self.network) < 12:
            path = self.network.groups[-1].path
            chain = dict(possible_chains(self.network, path)[: count - 1])
            self.edit(bneditor.add_instances, path, count, chain)

    @precondition(lambda machine: machine.network.groups)
    @rule(group=PICKS, node=PICKS, text=NAMES, kind=st.integers(0, 7))
    def change_group(self, group, node, text, kind):
        group, name = pick(self.network.groups, group), pick(self.network, node)
        edits = [
            (bneditor.rename_group, group.path, text),
            (bneditor.ungroup, group.path),
            (bneditor.fold_groups, [group.path]),
            (bneditor.move_to_group, [name], group.path),
            (bneditor.move_to_group, [name]),
            (bneditor.detach_instance, group.path),
            (bneditor.revert_override, name),
            (bneditor.bind_input, group.path, pick(group.links or [""], node), name),
        ]
        self.edit(*edits[kind])

    @has_nodes
    @rule(node=PICKS, other=PICKS, text=NAMES, kind=st.integers(0, 11))
    def change_diagram(self, node, other, text, kind):
        net, update = self.network, bneditor.update_nodes
        name, utility = pick(net, node), pick(net.utilities or net, node)
        at = {"position": self.new_position()}
        formula = f"2 * {written_name(pick(net, other))} + {pick([*net.constants, 'step'], other)}"
        edits = [
            partial(bneditor.add_decision, name=text, sees=[name], remembers=other < 50, **at),
            partial(bneditor.add_utility, name=text, parents=[name], **at),
            partial(bneditor.set_kind, name=name, kind=pick(bneditor.Kind, other)),
            partial(bneditor.set_formula, name=utility, formula=formula, add_arcs=True),
            partial(bneditor.set_criterion, name=text, utilities=[utility], discount=other / 500),
            partial(bneditor.set_risk_attitude, tolerance=other * 1000 or None),
            partial(bneditor.set_risk_attitude, formula="ln(Total + 1e6)"),
            partial(update, names=[utility], counted=pick(Counted, other), weight=other / 7),
            partial(update, names=[name], remembers=False),
            partial(bneditor.set_constant, name=text, value=other, distribution="Beta(2, 8)"),
            lambda net: bneditor.rename_constant(net, pick(net.constants or "?", other), text),
            lambda net: bneditor.remove_constant(net, pick(net.constants or "?", other)),
        ]
        self.edit(edits[kind])

    @has_nodes
    @rule(node=PICKS, other=PICKS, lag=st.integers(1, 2), kind=st.integers(0, 6))
    def change_time(self, node, other, lag, kind):
        name, step = pick(self.network, node), other % self.network.steps
        *arc, reach = pick(self.network.temporal_arcs or [(name, name, 1)], other)
        edits = [
            (bneditor.add_temporal_arc, pick(self.network, other), name, lag),
            (bneditor.set_lag, *arc, reach, lag),
            (partial(bneditor.remove_arc, lag=reach), *arc),
            (bneditor.set_timing, [name], pick(bneditor.Timing, other)),
            (bneditor.set_steps, other % 5 + 1),
            (bneditor.show_step, step),
            (bneditor.set_finding_at, name, step, self.network[name].states[0]),
        ]
        self.edit(*edits[kind])

    @has_nodes
    @rule(node=PICKS, other=PICKS, text=NAMES, kind=st.integers(0, 9))
    def restructure(self, node, other, text, kind):
        net, node = self.network, pick(self.network.nodes, node)
        name, parent = node.name, pick(node.parents or net, other)
        scenario = pick([each.name for each in net.scenarios] or "?", other)
        edits = [
            (bneditor.absorb_node, name),
            (bneditor.remove_nodes, [name]),
            (bneditor.remove_arc, parent, name),
            (bneditor.merge_nodes, [parent, name], text),
            (bneditor.merge_states, name, node.states[:2]),
            (lambda net: bneditor.set_table(net, name, Logistic.blank(node.cpd.family)),),
            (bneditor.save_scenario, text),
            (bneditor.enter_scenario, scenario),
            (bneditor.rename_scenario, scenario, text),
            (bneditor.remove_scenario, scenario),
        ]
        self.edit(*edits[kind])

    @has_nodes
    @rule(node=PICKS, other=PICKS, text=NAMES, kind=st.integers(0, 14))
    def keep_beliefs(self, node, other, text, kind):
        net, node = self.network, pick(self.network.nodes, node)
        name, state = node.name, pick(node.states, other)
        parent = net[pick(node.parents or net, other)]
        cite = partial(bneditor.set_source, name=name, text=text)
        edits = [
            (cite,),
            (partial(cite, state=state),),
            (partial(cite, parent=parent.name),),
            (partial(cite, given={parent.name: parent.states[-1]}),),
            (partial(bneditor.update_nodes, unmeasured=True, causal_role="outcome"), [name]),
            (partial(bneditor.set_report, question=text, targets=[name]),),
            (partial(bneditor.add_to_report, target=(name, state)), "finding_sensitivity"),
            (bneditor.set_confidence, name, other + 1),
            (bneditor.rename_node, name, text),
            (bneditor.rename_state, name, state, text),
            (bneditor.reorder_states, name, node.states[::-1]),
            (bneditor.reorder_parents, name, node.parents[::-1]),
            (bneditor.add_group, text, [name]),
            (bneditor.detach_instance, node.group),
            (bneditor.ungroup, node.group),
        ]
        before = figures(net)
        self.edit(*edits[kind])
        if before is not None:
            np.testing.assert_allclose(figures(self.network), before, rtol=1e-9, atol=1e-9)

    @invariant()
    def has_instances_that_fit_their_templates(self):
        assert without_misfits(self.network, []).regrouped() == self.network

    @rule()
    def undo(self):
        self.document.history.undo()
        self.place = max(self.place - 1, 0)

    @rule()
    def redo(self):
        self.document.history.redo()
        self.place = min(self.place + 1, len(self.steps) - 1)

    @rule()
    def save(self):
        self.document.save(self.network, self.path)
        self.saved = pickle.loads(self.steps[self.place])
        assert bneditor.load(self.path) == self.saved

    @precondition(lambda machine: machine.path.exists())
    @rule()
    def reopen(self):
        self.start(open_document(self.path, bneditor.Job()))
        self.saved = bneditor.load(self.path) if self.saved is None else self.saved
        assert self.network == self.saved
        assert bneditor.dumps(self.network) == self.path.read_text("utf-8")

    @rule()
    def die_and_recover(self):
        before, lost = self.network, Backup.new(self.path.parent)
        lost.write(self.document, before)
        lost.release()
        (copy,) = abandoned(self.path.parent)
        found = Backup(copy.folder)
        self.start(found.recover())
        found.discard()
        self.saved = None
        assert self.network == before

    @invariant()
    def is_exactly_as_it_was_at_this_step(self):
        assert self.network == pickle.loads(self.steps[self.place])

    @invariant()
    def knows_whether_it_is_saved(self):
        same = self.saved is not None and work_in(self.network) == work_in(self.saved)
        assert self.document.modified != same


TestEditing = Editing.TestCase
TestEditing.settings = settings(max_examples=25, stateful_step_count=30)
