"""CPU seconds for thresholds and uncertain inputs: python benchmarks/thresholds.py"""

import os
import time

import numpy as np

os.environ["BNEDITOR_WAIT_FOR_COMPILER"] = "1"

import bneditor as bn


def diagram(seed: int = 0) -> bn.Network:
    """30 nodes: 24 chance nodes of three states, three decisions and three utilities."""
    random, net, names = np.random.default_rng(seed), bn.Network(), list[str]()
    for stage in range(3):
        for _ in range(8):
            parents = random.permutation(names[-5:]).tolist()[:2]
            table = random.dirichlet([1] * 3, [len(net[each].states) for each in parents])
            names.append(f"X{len(names)}")
            net = bn.add_node(net, names[-1], ["a", "b", "c"], parents, table)
        net = bn.add_decision(net, f"D{stage}", sees=[names[-2], *[f"D{stage - 1}"] * bool(stage)])
        net = bn.add_utility(net, f"U{stage}", [names[-1], f"D{stage}"], random.normal(0, 9, 6))
        names.append(f"D{stage}")
    return net


def register() -> bn.Network:
    """30 risks, of which a mitigation makes one less likely. It pays up to a price of 15,000."""
    net = bn.add_decision(bn.set_constant(bn.Network(), "Price", 5000), "Mitigate", ["no", "yes"])
    first = 'Bernoulli(If(Mitigate == "yes", 0.1, 0.4)) * PERT(20000, 40000, 120000)'
    net = bn.add_quantity(net, "R0", first, ["Mitigate"])
    for n in range(1, 30):
        net = bn.add_quantity(net, f"R{n}", f"Bernoulli(0.{n + 10}) * PERT({n}e3, {n}9e2, {n}5e3)")
    risks = [f"R{n}" for n in range(30)]
    net = bn.add_utility(bn.add_quantity(net, "Total", " + ".join(risks), risks), "U")
    return bn.set_formula(net, "U", '-Total - If(Mitigate == "yes", Price, 0)', add_arcs=True)


def main() -> None:
    hiv, large = bn.example("hiv"), diagram()
    bn.thresholds(hiv, "Second drug")  # It loads the kernels.
    for title, analyse in {
        "HIV, 1,000 draws": lambda: bn.uncertain_inputs(hiv),
        "HIV, one threshold": lambda: bn.thresholds(hiv, "Relative risk"),
        "HIV, tornado": lambda: bn.decision_tornado(hiv),
        "HIV, map": lambda: bn.threshold_map(hiv, "Relative risk", "Second drug"),
        "30 nodes, tornado": lambda: bn.decision_tornado(large),
        "30 nodes, 1,000 draws": lambda: bn.uncertain_inputs(large, otherwise=20),
        "30 risks, the price's threshold": lambda: bn.thresholds(register(), "Price"),
    }.items():
        start = time.process_time()
        sentence = analyse().result().sentence
        print(f"{title:32} {time.process_time() - start:6.2f} s   {sentence}")


if __name__ == "__main__":
    main()
