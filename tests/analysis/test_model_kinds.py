"""Every analysis on every kind of model, against enumeration on the unrolled network."""

import itertools
import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.interpolate import CubicSpline

import bneditor as bn
from bneditor.analysis import registry
from bneditor.cli import main
from bneditor.model.cpd import CPD
from tests.analysis.situations import mutual_information
from tests.inference.enumeration import joint_weights, posterior

near = pytest.approx


class Case:
    """Faults X and W cause Y, which is observed. Z tests for X. Step 1 of three is on show.

    A decision D sees Y. It is "beside" X, or acts on X and is "fixed" or "open".
    """

    def __init__(self, time, decision):
        random, self.time, self.decision = np.random.default_rng(3), time, decision

        def table(parents):
            return random.dirichlet([2, 2], [2] * parents)

        part = {"role": "hypothesis", "faults": ["yes"]}
        net = bn.add_node(bn.Network(), "X", table=table(0), repair_cost=3, **part)
        timing = {"timing": "static"} if time == "static" else {}
        net = bn.add_node(net, "W", table=table(0), repair_cost=5, **part, **timing)
        net = bn.add_node(net, "Y", parents=["X", "W"], table=table(2))
        net = bn.add_node(net, "Z", parents=["X"], table=table(1), role="symptom")
        acts_now = decision in ("fixed", "open") and not time
        if decision:
            net = bn.add_decision(net, "D", sees=[] if acts_now else ["Y"])
            net = bn.add_utility(net, "U", ["X", "D"], [[4, -3], [-1, 2]])
        if acts_now:
            net = bn.set_table(bn.add_arc(net, "D", "X"), "X", table(1))
        if time:
            net = bn.add_temporal_arc(net, "X", "X")
            if acts := decision in ("fixed", "open"):
                net = bn.add_temporal_arc(net, "D", "X")
            net = bn.set_transition(net, "X", table(1 + acts))
            net = bn.show_step(bn.set_steps(net, 3), 1)
        self.net = bn.set_confidence(net, "Y", 6)
        self.evidence = {"Y": ["yes", "no", "yes"] if time else "yes"}
        if decision == "open":
            self.evidence = {"Y": ["yes"]} if time else {}
        self.do = {"D": "no"} if decision == "fixed" else {}
        self.asked = {"evidence": self.evidence, "do": self.do}
        self.x, self.w, self.z = (self.name(each) for each in "XWZ")

    def name(self, name):
        return f"{name} [1]" if self.time and (name, self.time) != ("W", "static") else name

    def entered(self, net=None):
        net = net or self.net
        for name, finding in self.evidence.items():
            net = (
                bn.set_sequence(net, self.evidence)
                if self.time
                else bn.set_finding(net, name, finding)
            )
        return bn.intervene(net, "D", "no") if self.do else net

    def diagram(self, net=None):
        return bn.unroll(self.entered(net)) if self.time else self.entered(net)

    def plain(self, net=None):
        """A decision that is fixed or beside X always says no."""
        net = self.diagram(net)
        if self.decision == "open":
            return bn.solve(net, net.findings).network
        nodes = (
            replace(node, cpd=CPD.certain(node.variable, 1)) if node.name in net.decisions else node
            for node in net.nodes
            if node.name not in net.utilities
        )
        return replace(net, nodes=tuple(nodes))

    def joint(self, *names, net=None, findings=None):
        plain = self.plain(net)
        return posterior(plain, names, plain.findings if findings is None else findings)

    def with_entry(self, name, cell, value):
        cpd = next(each for each in self.net[name].cpds if len(each.shape) == len(cell))
        table = cpd.rows.values.copy()
        table[cell[:-1]] = 1 - value
        table[cell] = value
        return bn.edit_at_step(self.net, name, cpd.lag, lambda n: bn.set_table(n, name, table))


KINDS = {
    "plain": (None, None),
    "diagram, open beside": (None, "beside"),
    "diagram, fixed": (None, "fixed"),
    "diagram, open": (None, "open"),
    "dynamic": ("repeating", None),
    "dynamic, static node": ("static", None),
    "dynamic diagram, open beside": ("static", "beside"),
    "dynamic diagram, fixed": ("static", "fixed"),
    "dynamic diagram, open": ("static", "open"),
}
make = cache(lambda kind: Case(*KINDS[kind]))


def cases(keep=lambda decision: True):
    kinds = [kind for kind, (_, decision) in KINDS.items() if keep(decision)]
    return pytest.mark.parametrize("case", kinds, indirect=True)


every_kind = cases()
not_steered = cases(lambda decision: decision != "open")
undecided = cases(lambda decision: decision in ("open", "beside"))


@pytest.fixture
def case(request):
    return make(request.param)


@not_steered
def test_diagnosis_and_troubleshooting(case):
    found, faults = bn.diagnose(case.net, **case.asked), case.joint(case.x, case.w)
    beliefs = {each.node: each.belief for each in found.hypotheses}
    assert beliefs == near({case.x: faults[0].sum(), case.w: faults[:, 0].sum()})
    bits = sum(mutual_information(case.joint(each, case.z)) for each in (case.x, case.w))
    assert [each[:2] for each in found.tests] == [(case.z, near(bits))]
    (row,) = found.result().tables[1].rows
    assert row.nodes == ("Z",)
    assert row.actions()[0].edit(case.net).findings == {"Z": "yes"}
    chance = faults[0, 1] / (faults[0, 1] + faults[1, 0])
    cost = min(3 + 5 * (1 - chance), 5 + 3 * chance)
    assert bn.troubleshoot(case.net, **case.asked).expected_cost == near(cost)


@not_steered
def test_sensitivity_to_findings_and_evidence_impact(case):
    found, plain = bn.finding_sensitivity(case.net, "X", **case.asked), case.plain()
    unknown = [n for n in plain if n not in (case.x, *plain.findings) and not n.startswith("D")]
    bits = {name: mutual_information(case.joint(case.x, name)) for name in unknown}
    assert {each.node: each.information for each in found.observations} == near(bits, abs=1e-12)
    impact = bn.explain_belief(case.net, "X", **case.asked)
    without = {
        name: case.joint(case.x, findings=plain.findings.delete(name))[0] for name in plain.findings
    }
    assert {each.node: each.without for each in impact.contributions} == near(without)
    assert impact.result().overlay.arcs.keys() <= set(case.net.arcs())


@not_steered
def test_parameter_sensitivity(case):
    found = bn.parameter_sensitivity(case.net, "X", **case.asked)

    def belief(function, value):
        return case.joint(case.x, net=case.with_entry(function.node, function.cell, value))[0]

    swings = bn.tornado(found, None)
    assert {swing.function.node for swing in swings} == {"X", "W", "Y"}
    for function, low, high, at_low, at_high in swings:
        assert (at_low, at_high) == near((belief(function, low), belief(function, high)))
        above, below = (belief(function, function.value + step) for step in (1e-6, -1e-6))
        assert function.derivative == near((above - below) / 2e-6, abs=1e-7)
    changes = bn.adjustments(found, found.belief + 0.02)
    assert {each.function.node for each in changes} >= {"X", "Y"}
    for change in changes:
        assert case.joint(case.x, net=change.apply(case.net))[0] == near(found.belief + 0.02)


@cases(lambda decision: decision == "open")
def test_a_belief_that_an_open_decision_steers_is_refused_with_the_reason(case):
    about_x = (bn.finding_sensitivity, bn.explain_belief, bn.parameter_sensitivity)
    for analyse, *target in [(bn.diagnose,), (bn.troubleshoot,), *((f, "X") for f in about_x)]:
        with pytest.raises(bn.ModelError, match=r"switch the best policy.*option of “D"):
            analyse(case.net, *target, **case.asked)


@every_kind
def test_joint_most_probable_and_influence(case):
    joint = bn.joint_posterior(case.net, ["X", "W"], **case.asked).probabilities
    assert joint == near(case.joint(case.x, case.w))
    best = bn.most_probable_explanation(case.net, **case.asked, over=["X", "W"]).explanation
    assert best.probability == near(joint.max())
    if case.decision != "beside":
        plain = case.plain()
        weights = joint_weights(plain, plain.findings)
        best = bn.most_probable_explanation(case.net, **case.asked).explanation
        assert best.probability == near(weights.max() / weights.sum())
    bits = bn.arc_information(case.net, **case.asked)
    assert bits[case.x, case.z] == near(mutual_information(case.joint(case.x, case.z)))
    assert ("X", "Z") in bits.result().overlay.arcs
    shifts = bn.arc_strengths(case.net, "largest")
    assert shifts["X", "Z"] == near(np.ptp(case.net["Z"].table[:, 0]))
    if case.time:
        transition = case.net["X"].later[0].rows.values[..., 0]
        assert shifts["X (t-1)", "X"] == near(np.ptp(transition, axis=0).max())


@every_kind
def test_credible_intervals_draw_a_shared_table_once(case):
    """Only one row of Y is uncertain, so the belief is a function of one Beta variable."""
    row = case.net["Y"].table[0, 0]
    net = bn.set_confidence(case.net, "Y", None)
    net = bn.set_confidence(net, "Y", 6, bn.cells_of(net["Y"], {"X": "yes", "W": "yes"}))
    target = "Y" if case.decision == "open" else "X"
    plain = case.plain()

    def belief(value):
        changed = plain
        for name in (name for name in plain if name.startswith("Y")):
            table = plain[name].table.copy()
            table[0, 0] = value, 1 - value
            changed = bn.set_table(changed, name, table)
        return posterior(changed, [case.name(target)], plain.findings)[0]

    grid = np.linspace(1e-9, 1 - 1e-9, 41)
    drawn = np.random.default_rng(0).beta(*(6 * row), 100_000)
    beliefs = CubicSpline(grid, [*map(belief, grid)])(drawn)
    found = bn.credible_intervals(net, **case.asked, targets=[target], draws=600)
    interval = found.nodes[target]["yes"]
    assert interval.belief == near(belief(row[0]))
    assert [np.mean(beliefs < end) for end in (interval.low, interval.high)] == near(
        [0.05, 0.95], abs=0.03
    )
    slope = (belief(row[0] + 1e-6) - belief(row[0] - 1e-6)) / 2e-6
    (worst,) = bn.rows_to_refine(net, target, "yes", **case.asked)
    assert worst.deviation == near(abs(slope) * np.sqrt(row.prod() / 7), rel=1e-5)


@undecided
def test_information_and_outcomes(case):
    diagram = case.diagram()
    plain, node = bn.solve(diagram, diagram.findings).network, case.name("W")
    parents = [name for utility in diagram.utilities for name in diagram[utility].parents]
    chances, totals = posterior(plain, parents, plain.findings), {}
    for states in itertools.product(range(2), repeat=len(parents)):
        total = case.net["U"].table[states[::2], states[1::2], 0].sum()
        totals[total] = totals.get(total, 0) + chances[states]
    found = bn.outcome_distribution(case.net, **case.asked)
    assert dict(zip(found.values, found.probabilities, strict=True)) == near(
        {t: p for t, p in totals.items() if p}
    )
    # Knowing W from the start is worth the average of the best that can be done in each state.
    knowing = sum(
        chance * bn.solve(diagram, {**diagram.findings, node: state}).expected_utility
        for state, chance in zip(["yes", "no"], case.joint(node), strict=True)
    )
    value = bn.value_of_information(case.net, "W", **case.asked)
    assert (value.knowing, value.not_knowing) == near((knowing, found.mean))
    assert value in bn.information_values(case.net, **case.asked)
    test = bn.value_of_test(case.net, "W", "yes", 1, 1, **case.asked)
    assert test.imperfect.knowing == near(knowing)


@every_kind
def test_a_change_to_the_last_table_moves_beliefs(case):
    cell = (1,) * (len(case.net["X"].cpds[-1].shape) - 1) + (0,)
    cell = cell if case.decision != "open" or not case.time else (0, 0, 0)
    new = case.with_entry("X", cell, 0.05)
    moved = {
        each[:2]: each[2:]
        for each in map(_fields, bn.compare_versions(case.net, new, **case.asked).moved)
    }
    before, after = case.joint(case.x)[0], case.joint(case.x, net=new)[0]
    assert moved.get((case.x, "yes"), (before, before)) == near((before, after))
    assert moved or case.decision == "open"


def _fields(moved):
    return moved.node, moved.state, moved.old, moved.new


@not_steered
def test_every_registered_analysis_points_at_the_model(case):
    net = bn.save_scenario(case.entered(), "Now")
    if case.decision:
        net = bn.add_utility(net, "Good", ["D"], [1, 0], criterion="Good")
    given = {
        "target": ("W", "yes"),
        "names": ["X"],
        "over": ["X"],
        "input": "P(W = yes)",
        "against": "Good(D = yes)",
        "sensitivity": 0.9,
        "specificity": 0.8,
    }
    for analysis in registry.ANALYSES:
        options = {each.key: given[each.key] for each in analysis.options if each.required}
        if analysis is registry.VERSIONS:
            options = {"old": case.with_entry("W", (0,), 0.5), "old_name": "old"}
        if analysis is registry.CAUSAL_EFFECT:
            options = {"cause": "X", "effect": "W"}
        if analysis is registry.CREDIBLE_INTERVALS:
            options["draws"] = 100
        try:
            result = analysis.result(bn.Workbench(net), bn.Job(), **options)
        except registry.NotApplicable:
            # Drivers are about quantities, which these models lack.
            if analysis is registry.COHORT_TRACE:
                assert not (case.time and case.decision)
            elif analysis is not registry.DRIVERS:
                assert analysis.group in (registry.Group.DECIDE, registry.Group.SURE)
                assert case.decision != "beside"
            continue
        rows = [row for table in result.tables for row in table.rows]
        assert rows, analysis.title
        assert {name for row in rows for name in row.nodes} <= set(net), analysis.title
        assert not result.overlay or result.overlay.nodes.keys() <= set(net)


def test_the_command_line_asks_about_a_step(tmp_path, capsys):
    case, path = make("dynamic, static node"), str(tmp_path / "net.bif")
    bn.save(bn.show_step(case.net, 0), path)
    findings = ["-e", "Y [0]=yes", "-e", "Y [1]=no", "-e", "Y [2]=yes", "--json"]
    for target in (["--target", "X [1]"], ["--target", "X=yes", "--at-step", "1"]):
        assert main(["intervals", path, *target, *findings, "--draws", "100"]) == 0
        assert json.loads(capsys.readouterr().out)["tables"][0]["rows"][0][1] == near(
            case.joint(case.x)[0]
        )


def test_sensitivity_beside_a_decision_that_cannot_affect_the_target(shared):
    river = bn.load(shared / "faults" / "river.bif")
    without = bn.remove_nodes(river, river.decisions + river.utilities)
    for analyse in (bn.finding_sensitivity, bn.parameter_sensitivity, bn.explain_belief):
        found = [
            analyse(net, "Fish population", None, {"Land use": "Cropping"})
            for net in (river, without)
        ]
        assert found[0].result() == found[1].result()
