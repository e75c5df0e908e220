"""Influence diagrams with known answers, built from their numbers."""

import bneditor as bn


def umbrella() -> bn.Network:
    net = bn.add_node(bn.Network(), "Weather", ["Rain", "NoRain"], table=[0.3, 0.7])
    forecast = [[0.05, 0.15, 0.8], [0.5, 0.3, 0.2]]
    net = bn.add_node(net, "Forecast", ["Sunny", "Cloudy", "Rainy"], ["Weather"], forecast)
    net = bn.add_decision(net, "Umbrella", ["Take", "Leave"], ["Forecast"])
    return bn.add_utility(net, "Happiness", ["Weather", "Umbrella"], [70, 0, 20, 100])


def wildcatter() -> bn.Network:
    net = bn.add_decision(bn.Network(), "Test")
    net = bn.add_utility(net, "Cost", ["Test"], [-10, 0])
    net = bn.add_node(net, "Oil", ["dry", "wet", "soaking"], table=[0.5, 0.3, 0.2])
    result = [[0.1, 0.3, 0.6], [0.3, 0.4, 0.3], [0.5, 0.4, 0.1], *[[1 / 3] * 3] * 3]
    net = bn.add_node(net, "Result", ["closed", "open", "diffuse"], ["Test", "Oil"], result)
    net = bn.add_decision(net, "Drill", sees=["Result", "Test"])
    return bn.add_utility(net, "Reward", ["Drill", "Oil"], [-70, 50, 200, 0, 0, 0])
