"""Small networks that between them use all that version 2 of the file added."""

import bneditor as bn
from tests.diagrams import wildcatter


def appraisal():
    """Criteria, uncertain constants, sources and choices for the report."""
    net = bn.add_node(bn.Network(), "Ill", table=[0.2, 0.8], observing_cost=5, repair_cost=40)
    net = bn.update_nodes(net, ["Ill"], faults=("yes",))
    net = bn.add_node(net, "Test", ["positive", "negative"], ["Ill"], [[0.9, 0.1], [0.2, 0.8]])
    net = bn.add_decision(net, "Treat", sees=["Test"])
    net = bn.set_constant(net, "Price", 3000, "Gamma(100, 30)")
    net = bn.add_utility(net, "Drug", ["Treat"], [0, 0])
    net = bn.set_formula(net, "Drug", 'If(Treat == "yes", Price, 0)')
    net = bn.add_utility(net, "Years", ["Ill", "Treat"], [8, 5, 9.9, 10], weight=0.5)
    net = bn.set_criterion(net, "Cost", ["Drug"], unit="GBP", more_is_better=False)
    net = bn.set_criterion(net, "Health", ["Years"], unit="QALY", worth=20_000)
    net = bn.set_confidence(net, "Test", 50)
    net = bn.set_source(net, "Ill", "Register, 2021")
    net = bn.set_source(net, "Ill", "Case definition", state="yes")
    net = bn.set_source(net, "Test", "Panel", parent="Ill")
    net = bn.set_source(net, "Test", "Müller & Ng", given={"Ill": "yes"})
    net = bn.retract(bn.save_scenario(bn.set_finding(net, "Test", "positive"), "Positive"))
    net = bn.set_report(net, question="Treat?", targets=["Ill"], scenarios=["Positive"])
    net = bn.add_to_report(net, "threshold", input="Price")
    return bn.add_to_report(net, "finding_sensitivity", target=("Ill", "yes"))


def wary():
    """An attitude to risk, limited memory, and a utility of utilities."""
    net = bn.remove_arc(wildcatter(), "Test", "Drill")
    net = bn.update_nodes(net, ["Drill"], remembers=False)
    net = bn.add_utility(net, "Net", [], [0])
    net = bn.set_formula(net, "Net", "0.8 * Reward + Cost", add_arcs=True)
    return bn.set_risk_attitude(net, 400)


def cohort():
    """Time: timings, a formula of the step, a discount and a half-cycle correction."""
    net = bn.add_decision(bn.Network(), "Treat", timing="static")
    net = bn.add_node(net, "Alive", parents=["Treat"], table=[[1, 0], [1, 0]])
    net = bn.add_temporal_arc(net, "Alive", "Alive")
    net = bn.set_transition(net, "Alive", [[[0.9, 0.1], [0, 1]], [[0.7, 0.3], [0, 1]]])
    net = bn.set_source(net, "Alive", "Trial", given={"Alive (t-1)": "yes"}, step=1)
    net = bn.add_utility(net, "Years", ["Alive"], [1, 0], counted="half at both ends")
    net = bn.add_utility(net, "Drug", ["Treat"], [0, 0])
    net = bn.set_formula(net, "Drug", 'If(Treat == "yes" and step < 2, 100, 0)')
    net = bn.set_criterion(net, "Health", ["Years"], worth=1000, discount=0.05)
    net = bn.set_criterion(net, "Cost", ["Drug"], more_is_better=False)
    return bn.show_step(bn.set_steps(net, 4), 2)


def river():
    """A template with chained instances, an override, and a folded group."""
    net = bn.add_node(bn.Network(), "Inflow", ["clean", "foul"], table=[0.7, 0.3])
    net = bn.add_node(net, "Spill", table=[0.1, 0.9])
    table = [[[0.3, 0.7], [0.95, 0.05]], [[0.1, 0.9], [0.4, 0.6]]]
    net = bn.add_node(net, "Outflow", ["clean", "foul"], ["Inflow", "Spill"], table)
    net = bn.add_group(bn.lay_out(net), "Reach", list(net))
    net = bn.make_template(net, "Reach", ["Inflow"], ["Outflow"])
    net = bn.add_instances(net, "Reach", 2, chain={"Inflow": "Outflow"})
    spill = [name for name in net if "Spill" in name][-1]
    net = bn.set_table(net, spill, [0.5, 0.5])
    return bn.update_group(net, net.groups[1].path, folded=True, colour="#336699")


def study_cases():
    ages = [30 + 7 * row % 45 for row in range(120)]
    doses = ["high" if (row * row + age) % 7 < 3 else "low" for row, age in enumerate(ages)]
    risks = [age + 15 * (dose == "low") for age, dose in zip(ages, doses, strict=True)]
    deaths = ["yes" if risk + 11 * row % 40 > 80 else "no" for row, risk in enumerate(risks)]
    return {"Age": ages, "Dose": doses, "Death": deaths}


def study():
    """Causal roles, unmeasured nodes, a fitted logistic rule and a recipe."""
    net = bn.add_node(bn.Network(), "Age", ["young", "old"], bounds=[30, 50, 80])
    net = bn.add_node(net, "Frailty", table=[0.3, 0.7], unmeasured=True)
    net = bn.add_node(net, "Dose", ["low", "high"], ["Age"], causal_role="exposure")
    net = bn.add_node(net, "Death", parents=["Age", "Dose"], causal_role="outcome")
    return bn.fit(net, study_cases(), rules={"Death": "logistic"}, where="Age > 31").network


SHOWCASE = {make.__name__: make for make in (appraisal, wary, cohort, river, study)}
