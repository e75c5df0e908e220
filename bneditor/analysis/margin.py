"""How much dearer the best option of a lone decision could be, and still be the best."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from bneditor.analysis.query import Query
from bneditor.errors import ModelError, TooLarge
from bneditor.inference.decisions.best_policy import following_policy
from bneditor.inference.decisions.solution import Solution
from bneditor.inference.engine import Engine
from bneditor.job import Job
from bneditor.model.cpd import CPD
from bneditor.model.variable import quantity_variable
from bneditor.text import utility_text, utility_texts


class Margin(NamedTuple):
    best: str
    second: str
    amount: float
    error: float

    @property
    def sentence(self) -> str:
        if self.amount <= self.error:
            return f"“{self.best}” and “{self.second}” are too close to tell apart."
        (amount,) = utility_texts([self.amount], self.error)
        within = f", give or take {utility_text(float(f'{self.error:.1g}'))}" * bool(self.error)
        return (
            f"“{self.best}” stays better than “{self.second}” until it costs {amount} more{within}."
        )


def margin_of(query: Query, solution: Solution, job: Job) -> Margin | None:
    """Compare the best two options, if there is one decision and it sees nothing."""
    # Under any other utility function, a price changes the certainty equivalent by another amount.
    if len(solution.options) != 1 or query.model.risk_attitude.formula:
        return None
    ((name, options),) = solution.options.items()
    options = {option: solution.certain(worth) for option, worth in options.items()}
    ranked = sorted(options, key=options.__getitem__, reverse=True)[:2]
    if len(ranked) < 2 or solution.policies[name].parents:
        return None
    (best, second), error, model = ranked, query.utility_error, query.model
    utilities = [model[each] for each in model.utilities]
    is_simple = not query.copies and len(model.decisions) == 1 and model.is_additive
    if error and is_simple and all(u.is_computed or set(u.parents) <= {name} for u in utilities):
        # A margin is small beside the utilities, so one level of the grids is too coarse for it.
        with suppress(ModelError, TooLarge):
            (high, above), (low, below) = (_worth(query, name, each, job) for each in ranked)
            if above + below < error:
                return Margin(best, second, high - low, above + below)
    if not error and len(set(utility_texts([options[best], options[second]]))) < 2:
        return None
    return Margin(best, second, options[best] - options[second], error)


def _worth(query: Query, decision: str, option: str, job: Job) -> tuple[float, float]:
    """Give an option's expected utility and its error, with each formula solved as a quantity."""
    model, chosen = query.model, query.network[decision]
    index = chosen.variable.index(option)
    network = following_policy(model, query.network)
    network = network.replacing([replace(chosen, cpd=CPD.certain(chosen.variable, index))])
    worth = error = 0.0
    for node in (model[each] for each in model.utilities):
        weight = model.weight_of(node.name)
        if not node.is_computed:
            worth += weight * float(node.table.flat[index * bool(node.parents)])
            continue
        cpd = CPD((*node.cpd.family[:-1], quantity_variable(node.name)), None, node.cpd.rule)
        engine = Engine(network.adding(replace(node, cpd=cpd)), query.memory_limit)
        found = engine.query(network.entered, None, [node.name], job).quantities[node.name]
        worth += weight * found.mean
        error += abs(weight) * found.error * found.sd if found.settled else query.utility_error
    return worth, error
