"""Times `solve` against pyAgrum's solver for influence diagrams, and checks that they agree.

    python benchmarks/decisions.py

Each starts from its own diagram in memory, and ends with every policy and the expected utility.
pyAgrum is told to forget nothing, except with limited memory, and where the past is of no use.
"""

import math
import random
import time
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import pyagrum

import bneditor as bn

NETWORKS = Path(__file__).resolve().parents[2] / "shared" / "networks"


def chance(net, random_numbers, name, size, parents=()):
    rows = math.prod(len(net[parent].states) for parent in parents)
    table = random_numbers.dirichlet(np.ones(size), rows)
    return bn.add_node(net, name, states(size), parents, table)


def utility(net, random_numbers, name, parents):
    cases = math.prod(len(net[parent].states) for parent in parents)
    return bn.add_utility(net, name, parents, random_numbers.uniform(-100, 100, cases))


def states(count):
    return [f"s{number}" for number in range(count)]


def wildcatter():
    net = bn.add_decision(bn.Network(), "Test")
    net = bn.add_node(net, "Oil", states(3), table=[0.5, 0.3, 0.2])
    result = [[0.1, 0.3, 0.6], [0.3, 0.4, 0.3], [0.5, 0.4, 0.1], *[[1 / 3] * 3] * 3]
    net = bn.add_node(net, "Result", states(3), ["Test", "Oil"], result)
    net = bn.add_decision(net, "Drill", sees=["Result", "Test"])
    net = bn.add_utility(net, "Cost", ["Test"], [-10, 0])
    return bn.add_utility(net, "Reward", ["Drill", "Oil"], [-70, 50, 200, 0, 0, 0])


def process(steps, size, hidden):
    """A state is seen, or only a sign of it is; then an action moves it, and is paid for."""
    numbers, net, past = np.random.default_rng(0), bn.Network(), []
    for step in range(steps):
        state, sign, action = (f"{kind}{step}" for kind in ("State", "Sign", "Action"))
        net = chance(net, numbers, state, size, past)
        if hidden:
            net = chance(net, numbers, sign, 2, [state])
        net = bn.add_decision(net, action, states(2 if hidden else 3), [sign if hidden else state])
        past = [state, action]
        net = utility(net, numbers, f"Reward{step}", past)
    return net


def treatment(name, decisions, seen):
    """A published network, with decisions that see its leaves and are paid by its inner nodes."""
    numbers, pick = np.random.default_rng(0), random.Random(0)
    net = bn.load(NETWORKS / f"{name}.bif.gz")
    leaves = [node for node in net if not net.children[node]]
    inner, last = [node for node in net if node not in leaves], []
    pick.shuffle(leaves)
    for number in range(decisions):
        signs = [leaves.pop() for _ in range(seen)]
        net = bn.add_decision(net, f"Act{number}", states(3), [*signs, *last])
        last = [f"Act{number}"]
        net = utility(net, numbers, f"Gain{number}", [*pick.sample(inner, 2), *last])
    return net


def limited(net):
    return bn.update_nodes(net, net.decisions, remembers=False)


def team(size):
    """Agents in no order, each of whom sees a sign of a state of their own."""
    numbers, net = np.random.default_rng(0), bn.Network()
    for agent in range(size):
        net = chance(net, numbers, f"State{agent}", 4)
        net = chance(net, numbers, f"Sign{agent}", 3, [f"State{agent}"])
        net = bn.add_decision(net, f"Act{agent}", states(3), [f"Sign{agent}"])
        net = utility(net, numbers, f"Gain{agent}", [f"State{agent}", f"Act{agent}"])
    return limited(net)


def diagrams():
    yield "oil wildcatter", wildcatter()
    yield "three doors", bn.example("three-doors-decision")
    for steps, size in ((10, 4), (50, 4), (20, 50)):
        yield f"seen process, {steps} steps of {size} states", process(steps, size, hidden=False)
    for steps in (4, 7):
        yield f"hidden process, {steps} steps", process(steps, 3, hidden=True)
    for name in ("alarm", "hepar2", "win95pts", "hailfinder") if NETWORKS.exists() else ():
        yield f"{name} with 3 decisions", treatment(name, 3, 2)
    yield "limited memory: oil wildcatter", limited(wildcatter())
    for steps, size in ((10, 4), (50, 4), (20, 50)):
        net = limited(process(steps, size, hidden=False))
        yield f"limited memory: seen process, {steps} steps of {size} states", net
    for size in (4, 20):
        yield f"limited memory: {size} separate agents", team(size)
    for name in ("alarm", "hepar2", "win95pts", "hailfinder") if NETWORKS.exists() else ():
        yield f"limited memory: {name} with 3 decisions", limited(treatment(name, 3, 2))


def for_pyagrum(net):
    diagram = pyagrum.InfluenceDiagram()
    adders = {
        "chance": diagram.addChanceNode,
        "decision": diagram.addDecisionNode,
        "utility": diagram.addUtilityNode,
    }
    for node in net.nodes:
        adders[node.kind](pyagrum.LabelizedVariable(node.name, "", len(node.states)))
    for node in net.nodes:
        for parent in reversed(node.parents):
            diagram.addArc(parent, node.name)
        if node.kind == "chance":
            rows = node.table / node.table.sum(axis=-1, keepdims=True)
            diagram.cpt(node.name).fillWith(rows.ravel().tolist())
        elif node.kind == "utility":
            diagram.utility(node.name).fillWith(node.table.ravel().tolist())
    return diagram


def with_pyagrum(diagram, order):
    solver = pyagrum.ShaferShenoyLIMIDInference(diagram)
    if order:
        solver.addNoForgettingAssumption(order)
    solver.makeInference()
    return solver.MEU()["mean"]


def with_bneditor(net):
    # A new value, so that nothing that the last run cached on the network is used.
    return bn.solve(bn.Network(net.nodes)).expected_utility


def best_seconds(work, *arguments):
    """In CPU time, the least of at least three runs and half a second."""
    times = []
    while (len(times) < 3 and sum(times) < 10) or sum(times) < 0.5:
        start = time.process_time()
        work(*arguments)
        times.append(time.process_time() - start)
    return min(times)


def repeating(steps, absorbing=False):
    """The seen process as a dynamic network. With an absorbing state, it is slow to mix."""
    numbers = np.random.default_rng(0)
    net = bn.add_decision(chance(bn.Network(), numbers, "State", 4), "Act", states(3), ["State"])
    net = bn.add_temporal_arc(bn.add_temporal_arc(net, "State", "State"), "Act", "State")
    moves = numbers.dirichlet(np.ones(4), (4, 3))
    if absorbing:
        moves[..., 0] *= 0.001
        moves[0] = np.eye(4)[0]
    net = bn.set_transition(net, "State", moves / moves.sum(axis=-1, keepdims=True))
    return bn.set_steps(utility(net, numbers, "Gain", ["State", "Act"]), steps)


def with_all_figures(net, evidence):
    """All that the window shows: every step's beliefs, options and utilities."""
    engine = bn.Engine(net)
    solution = engine.solve(evidence)
    return solution.options, solution.utilities, engine.over_time(evidence)


def over_time():
    print("\n| Over time | Steps | Solved | With all options and beliefs |\n|---|--:|--:|--:|")
    for steps in (21, 250, 1000):
        for title, net, evidence in (
            ("HIV therapy, decided once", bn.set_steps(bn.example("hiv"), steps), {}),
            ("seen process", repeating(steps), {}),
            ("seen process, absorbing", repeating(steps, absorbing=True), {}),
            ("seen process, a finding", repeating(steps), {f"State [{steps // 2}]": "s1"}),
        ):
            alone, whole = (best_seconds(f, net, evidence) for f in (bn.solve, with_all_figures))
            print(
                f"| {title} | {steps:,} | {1e3 * alone:.0f} ms | {1e3 * whole:.0f} ms |", flush=True
            )


def main():
    ratios = []
    print("| Diagram | bneditor | pyAgrum | Ratio |\n|---|--:|--:|--:|")
    for title, net in diagrams():
        worth, diagram = with_bneditor(net), for_pyagrum(net)
        # Where the whole state is seen, the past doesn't matter.
        order = [] if title.startswith(("seen", "limited")) else list(net.decisions)
        if not math.isclose(peer := with_pyagrum(diagram, order), worth, rel_tol=1e-7):
            # Where a diagram isn't soluble, pyAgrum may stop at a worse policy.
            assert worth > peer, title
            assert not bn.solve(net).solver.by_induction, title
            title += f" (worth {worth:.5g}, and pyAgrum's policy {peer:.5g})"
        ours, theirs = best_seconds(with_bneditor, net), best_seconds(with_pyagrum, diagram, order)
        ratios.append(theirs / ours)
        print(
            f"| {title} | {1e3 * ours:.3g} ms | {1e3 * theirs:.3g} ms | {ratios[-1]:.1f} |",
            flush=True,
        )
    print(f"Geometric mean {geometric_mean(ratios):.1f}, lowest {min(ratios):.1f}")
    over_time()


if __name__ == "__main__":
    main()
