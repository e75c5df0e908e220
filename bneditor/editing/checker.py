"""Finding all that is wrong with a network, or worth a second look."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from bneditor.editing.expectations import (
    describe_expectation,
    judge_expectations,
    remove_expectation,
)
from bneditor.editing.formula_checks import formula_problems
from bneditor.editing.problems import Problem, Repair, Severity
from bneditor.editing.removal import remove_arc
from bneditor.editing.row_checks import row_problems
from bneditor.errors import ModelError, TooLarge
from bneditor.inference.beliefs import Beliefs
from bneditor.job import Job
from bneditor.model.decision_edits import set_criterion, sign_of
from bneditor.model.decision_order import schedule_of, unordered_text
from bneditor.model.edits import add_arc, drop_arc, update_nodes
from bneditor.model.expectations import BeliefExpectation, Expectation
from bneditor.model.graph import cycles, reach, with_descendants
from bneditor.model.limits import table_fits
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.rows import Health
from bneditor.model.rules.formula.steps import names_step, tables_over
from bneditor.model.state_edits import remove_state
from bneditor.model.submodels import tied_nodes
from bneditor.model.time_edits import as_at_step, edit_at_step, steps_text
from bneditor.model.unrolling import first_slice, phases
from bneditor.model.variable import Kind
from bneditor.text import quoted_list


def decision_problems(network: Network) -> Iterator[Problem]:
    if not network.decisions:
        return
    # Time orders the decisions of different phases and steps.
    groups = (
        {node.name for node in nodes if node.kind is Kind.DECISION} for nodes in phases(network)
    )
    for first, second in (pair for each in groups for pair in schedule_of(network, each).unordered):
        labels = network.label_of(first), network.label_of(second)
        mend = Repair(f"Add {' → '.join(labels)}", partial(add_arc, parent=first, child=second))
        yield Problem(Severity.ERROR, unordered_text(*labels), second, repair=mend)
    if not network.utilities:
        message = "There is no utility, so all options are equally good. Add a cost or a benefit."
        yield Problem(Severity.NOTE, message, network.decisions[0])
        return
    for each in (each for each in network.used_criteria if each.names_a_burden):
        own = [network[name] for name in network.utilities if network[name].criterion == each.name]
        if sign_of(node for node in own if node.name not in network.parts) * each.factor > 0:
            message = f"“{each.name}” adds to the total, so options with more of it are preferred."
            turn = partial(set_criterion, name=each.name, more_is_better=not each.more_is_better)
            yield Problem(Severity.NOTE, message, own[0].name, repair=Repair("Turn it round", turn))
    weighty = reach(
        (n for n in network.utilities if network.weight_of(n)), partial(_movers, network)
    )
    for name in network.decisions:
        if name not in weighty:
            label = network.label_of(name)
            message = f"No utility depends on “{label}”, so all its options are equally good."
            yield Problem(Severity.NOTE, message, name)


def _movers(network: Network, name: str) -> list[str]:
    """The parents that can affect a node. One decision can signal only to one that forgets."""
    node = network[name]
    recalls = node.remembers and node.kind is Kind.DECISION
    return [p for p in node.predecessors if not (recalls and network[p].kind is Kind.DECISION)]


LONGEST_CYCLE_SHOWN = 8


def check(
    network: Network,
    prior: Beliefs | None = None,
    job: Job | None = None,
    memory_limit: int | None = None,
) -> list[Problem]:
    """List a network's errors, then its notes. Each kind of fault in a table is one problem.

    `prior` is all beliefs with no findings. It is computed here if it is needed and not given.
    """
    job = job or Job()
    problems = check_without_engine(network, job)
    if prior is None and all(each.severity is not Severity.ERROR for each in problems):
        problems += _unsound_risk_attitude(network, job, memory_limit)
    problems += _impossible_states(network, prior, job, memory_limit)
    problems += _failed_expectations(network, job, memory_limit)
    return _errors_first(problems)


def check_without_engine(network: Network, job: Job) -> list[Problem]:
    """The part of `check` that needs no beliefs: what the tables and arcs show by themselves."""
    problems = list(_cycles(network))
    timed = {name for arc in network.temporal_arcs for name in arc[:2]}
    # A note on a shared table is made once, at the template, where one repair serves all.
    copies = {name for _, *others in tied_nodes(network) for name in others}
    for done, node in enumerate(network.nodes):
        if done % 100 == 0:
            job.report("Checking", done, len(network))
        problems += _duplicates(node)
        rows = (_rows_over_time if node.later else row_problems)(network, node)
        found = (*rows, *_arcs(network, node, timed))
        problems += (p for p in found if p.severity is Severity.ERROR or node.name not in copies)
        problems += _later_steps(network, node) if node.name in network.stepwise else ()
    problems += formula_problems(network, job)
    problems += decision_problems(network)
    return _errors_first(problems)


def _errors_first(problems: list[Problem]) -> list[Problem]:
    return sorted(problems, key=lambda problem: problem.severity != Severity.ERROR)


def _cycles(network: Network) -> Iterator[Problem]:
    for cycle in sorted(cycles(network)):
        parent, child = cycle[-1], cycle[0]
        shown = cycle if len(cycle) <= LONGEST_CYCLE_SHOWN else [*cycle[:4], "…", *cycle[-2:]]
        # On a cycle no row has a probability, so there is nothing to weigh the rows by.
        arc = " → ".join(map(network.label_of, (parent, child)))
        repair = Repair(f"Remove {arc}", partial(drop_arc, parent=parent, child=child))
        message = f"The arcs form a cycle: {' → '.join(map(network.label_of, [*shown, child]))}."
        yield Problem(Severity.ERROR, message, child, repair=repair)


def _duplicates(node: Node) -> Iterator[Problem]:
    if node.duplicate_names:
        message = (
            f"The file gave the name {quoted_list(node.duplicate_names)} more than once, to "
            f"“{node.name}” or its states. Repeats have been numbered. Check their arcs and rows."
        )
        accept = partial(update_nodes, names=[node.name], duplicate_names=())
        yield Problem(Severity.ERROR, message, node.name, repair=Repair("Accept the names", accept))


def _rows_over_time(network: Network, node: Node) -> Iterator[Problem]:
    for step in (cpd.lag for cpd in node.cpds):
        for problem in row_problems(network, as_at_step(node, step)):
            if repair := problem.repair:
                at_step = partial(edit_at_step, name=node.name, step=step, change=repair.apply)
                repair = Repair(repair.label, at_step)
            message = f"{steps_text(node, step).capitalize()}: {problem.message}"
            yield replace(problem, message=message, repair=repair)


def _later_steps(network: Network, node: Node) -> Iterator[Problem]:
    """Find the first step at which a formula that names the step gives no sound row."""
    for cpd in filter(names_step, node.cpds):
        if cpd.is_tabular and not cpd.has_errors and table_fits((network.steps, *cpd.shape)):
            health = cpd.health_of(tables_over(cpd, network.steps))
            for step, *row in np.argwhere(health >= Health.BAD_SUM).tolist():
                if node.definition_at(step) is cpd and node.variable.repeats:
                    where = f", where {cpd.condition(row)}" if row else ""
                    message = f"The formula of “{node.label}” has no value at step {step}{where}."
                    yield Problem(Severity.ERROR, message, node.name)
                    break


def _arcs(network: Network, node: Node, timed: set[str]) -> Iterator[Problem]:
    name, cpd = node.name, node.cpds[-1]
    if len(cpd.family) == 1:
        if len(network) > 1 and not network.children[name] and name not in timed:
            yield Problem(
                Severity.NOTE, f"“{node.label}” is not connected to any other node.", name
            )
        return
    # A table that is still blank has its own note, which says it all.
    if cpd.is_blank:
        return
    for axis in cpd.idle_parents:
        parent = cpd.family[axis]
        earlier = (each for each in node.cpds[:-1] if parent in each.family)
        if not all(each.family.index(parent) in each.idle_parents for each in earlier):
            continue
        reason = "its formula doesn't name it" if cpd.is_computed else "its rows are all alike"
        if parent.is_quantity and not cpd.is_computed:
            reason = "only a formula can use a quantity that has no intervals"
        ends = f"“{network.label_of(parent.name)}” to “{node.label}”"
        message = f"The arc from {ends} has no effect: {reason}."
        remove = partial(remove_arc, parent=parent.node_name, child=name, lag=parent.lag)
        repair = Repair("Remove the arc", remove)
        yield Problem(Severity.NOTE, message, name, repair=repair)


def _impossible_states(
    network: Network, prior: Beliefs | None, job: Job, memory_limit: int | None
) -> Iterator[Problem]:
    # What can't occur at step 0 may well occur later, wherever the past has a say.
    changing = reach(
        [child for _, child, _ in network.temporal_arcs] + [*network.stepwise],
        lambda n: network.children[n],
    )
    # And what the best policy never brings about, another would.
    changing |= dict.fromkeys([*with_descendants(network, network.decisions), *network.utilities])
    network = first_slice(network)
    suspects = [n for n in network.nodes if n.name not in changing and _may_lack_a_state(n)]
    if not suspects:
        return
    if prior is None or not prior.exact:
        from bneditor.inference.engine import Engine  # It loads numba.

        try:
            engine = Engine(network, memory_limit)
            prior = engine.query(targets=[node.name for node in suspects], job=job)
        except TooLarge as error:
            yield Problem(Severity.NOTE, f"States that can never occur weren't looked for. {error}")
            return
        except ModelError:
            return  # It is among the errors already.
    for node in suspects:
        if node.name in prior and node.name not in prior.withheld:
            never = [state for state, belief in prior[node.name].items() if belief == 0]
            if never:
                yield _never_problem(node, never)


def _unsound_risk_attitude(network: Network, job: Job, limit: int | None) -> Iterator[Problem]:
    """A utility function can be judged only on the totals, which the engine works out."""
    if network.risk_attitude and network.utilities:
        from bneditor.inference.engine import Engine  # It loads numba.

        try:
            Engine(network, limit).lower(job=job)
        except (ModelError, TooLarge) as error:
            yield Problem(Severity.ERROR, str(error), network.utilities[0])


def _may_lack_a_state(node: Node) -> bool:
    """A state that every row allows is sure to occur."""
    cpd = node.cpd
    if cpd.is_computed:
        return False  # A far tail is rare, not impossible.
    return not cpd.has_errors and (cpd.pieces is not None or not node.table.all())


def _never_problem(node: Node, states: list[str]) -> Problem:
    plural = "s" if len(states) > 1 else ""
    message = f"The state{plural} {quoted_list(states)} of “{node.label}” can never occur."
    cell = (*[0] * len(node.parents), node.states.index(states[0]))
    repair = None
    # A gap among a numeric node's intervals would cost it its bounds.
    if node.variable.bounds is None:
        remove = partial(_remove_states, name=node.name, states=states)
        repair = Repair(f"Remove the state{plural}", remove)
    return Problem(Severity.NOTE, message, node.name, cell, repair)


def _failed_expectations(network: Network, job: Job, memory_limit: int | None) -> Iterator[Problem]:
    verdicts = judge_expectations(network, job, memory_limit)
    for index, (expectation, holds, detail) in enumerate(verdicts):
        if not holds:
            name = (
                expectation.node
                if isinstance(expectation, BeliefExpectation)
                else expectation.effect
            )
            message = (
                f"Expected, but not met: {describe_expectation(expectation, network)} {detail}"
            )
            yield Problem(
                Severity.ERROR,
                message,
                name if name in network else None,
                repair=_expectation_repair(network, expectation),
                expectation=index,
            )


def _remove_states(network: Network, name: str, states: Iterable[str]) -> Network:
    for state in states:
        network = remove_state(network, name, state)
    return network


def _expectation_repair(network: Network, expectation: Expectation) -> Repair | None:
    """Offer to remove an expectation that names something that is gone. Others have no repair."""
    if isinstance(expectation, BeliefExpectation):
        fits = expectation.node in network and expectation.state in network[expectation.node].states
    else:
        ranked = {
            expectation.cause: expectation.cause_order,
            expectation.effect: expectation.effect_order,
        }
        fits = all(n in network and set(network[n].states) == set(ranked[n]) for n in ranked)
    if fits and all(name in network for name in expectation.findings):
        return None
    return Repair("Remove the expectation", partial(remove_expectation, which=expectation))
