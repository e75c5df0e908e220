"""Probabilistic sensitivity analysis: how sure a decision is, given how sure its inputs are.

Rows with a confidence and constants with a distribution are drawn, and the diagram is solved for
each draw. The value of resolving one input is found by regression (Strong, Oakley and Brennan,
2014): each draw takes the policy that a fit to the other draws favours.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from bneditor.analysis.acceptability import Acceptability, acceptability
from bneditor.analysis.batches import ROUNDING, Batch, Columns, InputVariations, Policies
from bneditor.analysis.credible_intervals import (
    FEWEST_DRAWS,
    drawn_rows,
    originals_of,
    worth_of_rows,
)
from bneditor.analysis.inputs import Input, InputKind, has_inputs
from bneditor.analysis.plots import Axis
from bneditor.analysis.query import Model, Query, TableKey, of_query
from bneditor.analysis.registry import NotApplicable
from bneditor.analysis.results import (
    PROBABILITY,
    Bar,
    Column,
    Reportable,
    Result,
    Row,
    Table,
    Unit,
    percent,
)
from bneditor.analysis.strategies import strategy_text
from bneditor.arrays import Floats
from bneditor.errors import ModelError, TooLarge
from bneditor.job import Job
from bneditor.model.constants import drawn_values, users_of
from bneditor.model.evidence import Question
from bneditor.model.findings import Interventions
from bneditor.model.risk_attitude import RiskAttitude
from bneditor.model.rows import normalised
from bneditor.model.rules.formula.steps import names_step
from bneditor.model.variable import Kind
from bneditor.text import quoted_list, utility_text, utility_texts

USUAL_DRAWS, DRAWS_ON_GRIDS, MOST_DRAWS, MOST_POLICIES = 1_000, 200, 20_000, 12
_MOST_NUMBERS = 20_000_000
_KNOTS = (0.1, 0.3, 0.5, 0.7, 0.9)
_MOST_CROSSED = 4
_NONE_UNCERTAIN = (
    "No input that bears on the decision is uncertain. Give rows of a table a confidence, or a "
    "constant a distribution, as in Risk = 0.2 ~ Beta(2, 8)."
)


class Sampled(NamedTuple):
    """A mean over the draws."""

    value: float
    error: float
    """Its standard error."""

    @classmethod
    def of(cls, values: Floats) -> "Sampled":
        mean, error = float(values.mean()), float(values.std(ddof=1) / math.sqrt(len(values)))
        return cls(mean, error if error > ROUNDING * abs(mean) else 0.0)

    @property
    def text(self) -> str:
        value, error = (each.lstrip("≈") for each in utility_texts(self, self.error / 3))
        return f"{value} ± {error}" if self.error else value


@dataclass(frozen=True)
class UncertainInputs(Reportable):
    query: Query
    policy: str
    """What is best with the inputs as they are typed."""
    draws: Mapping[Input, Floats]
    options: Mapping[str, Floats]
    """Each option's expected utility in each draw, if it is always taken and the rest adapts."""
    chances: Mapping[str, float]
    """That each option is best. What is left over goes to policies that depend on what is seen."""
    stays_best: float
    """The chance that `policy` is best."""
    evpi: Sampled
    """What it is worth to know all the inputs before deciding."""
    evppi: Mapping[Input, Sampled]
    """What it is worth to know one of them, the most valuable first."""
    acceptability: Acceptability | None
    """Given two criteria or more."""
    notes: str = ""

    @of_query
    def result(self) -> Result:
        count = len(next(iter(self.options.values())))
        sentence = f"“{self.policy}” is best in {percent(self.stays_best)} of {count:,} draws"
        if self.acceptability:
            effect = self.acceptability.typed.axes.effect
            sentence += f", with the worth of {effect.label} at {utility_text(effect.worth, 9)}"
        sentence += f". {self.acceptability.sentence if self.acceptability else ''}"
        sentence += (
            f"Resolving all inputs is worth {self.evpi.text} (EVPI, ± its standard error)."
            if self.evpi.value
            else "No draw gains from knowing the inputs (EVPI)."
        )
        tables = [self._chances_table(count), self._values_table()]
        tables += self.acceptability.tables if self.acceptability else []
        plots = self.acceptability.plots if self.acceptability else ()
        return Result("Uncertain inputs", sentence + self.notes, tables, plots=plots)

    def _chances_table(self, count: int) -> Table:
        chances, rows = dict(self.chances), []
        if (rest := 1 - sum(chances.values())) > 0.5 / count:
            chances["It depends on what is seen"] = rest
        for option, chance in chances.items():
            error, worths = math.sqrt(chance * (1 - chance) / count), self.options.get(option)
            figures = [None] * 3 if worths is None else _summary(worths)
            text = percent(chance) + f" ± {100 * error:.1g}" * bool(error)
            rows.append(Row((option, chance, error, *figures), option, text, [Bar(chance)]))
        columns = [Column("Option"), *(Column(t, Unit.PERCENT) for t in ("Best", "Standard error"))]
        columns += [Column(title) for title in ("Mean worth", "2.5%", "97.5%")]
        return Table("Chance of being best", columns, rows, span=(0, 1), axis=PROBABILITY)

    def _values_table(self) -> Table:
        model, rows = self.query.model, []
        for each, found in self.evppi.items():
            label, (value, error) = each.label(model), found
            rows.append(
                replace(
                    each.pointing(model),
                    values=(label, value, error),
                    label=label,
                    figure=found.text,
                    bars=[Bar(value, interval=(max(value - error, 0), value + error))],
                    sentence=f"Knowing {label} before deciding is worth {found.text}, by a "
                    "cross-validated regression on the draws, with its standard error.",
                )
            )
        columns = [*map(Column, ("Input", "EVPPI (by regression)", "Standard error"))]
        return Table("Value of resolving each input", columns, rows, axis=Axis("EVPPI", short=True))


def _summary(values: Floats) -> list[float | None]:
    return [float(values.mean()), *np.quantile(values, [0.025, 0.975]).tolist()]


def uncertain_inputs(
    model: Model,
    evidence: Question = None,
    do: Interventions | None = None,
    *,
    draws: int | None = None,
    seed: int = 0,
    otherwise: float | None = None,
    decision: str | None = None,
    job: Job | None = None,
) -> UncertainInputs:
    """Draw the uncertain inputs, for each option's chance of being best, the EVPI and each EVPPI.

    There are 1,000 `draws` by default, or 200 with quantities. Rows without a confidence are exact,
    or worth `otherwise` cases. The options are those of `decision`, by default the first.
    """
    if draws is not None and not FEWEST_DRAWS <= draws <= MOST_DRAWS:
        raise ModelError(f"Ask for {FEWEST_DRAWS} to {MOST_DRAWS:,} draws.")
    variations = InputVariations(model, evidence, do, job)
    query, solution, job = variations.query, variations.solution, variations.job
    count = draws or (DRAWS_ON_GRIDS if query.error else USUAL_DRAWS)
    columns, copies = _drawn(variations, np.random.default_rng(seed), count, otherwise)
    batch = Batch(variations, _with_copies(columns, copies), "Solving the draws")
    best, noise, _ = batch.best
    if failed := int(np.isnan(best).sum()):
        raise ModelError(
            f"In {failed:,} of {count:,} draws a formula has no value, as where a probability "
            "passes 1, or the findings are impossible. Narrow the constants' distributions."
        )
    always = variations.options(decision)
    options = {name: batch.under(each).total for name, each in always.items()}
    is_best = np.array([*options.values()]) >= best - noise
    chances = (is_best & (is_best.cumsum(axis=0) == 1)).mean(axis=1).tolist()
    policies: list[Policies] = [{**solution.policies, **each} for each in always.values()]
    if not variations.is_one_choice:
        alone = _with_copies(_one_at_a_time(columns), copies)
        for each in batch, Batch(variations, alone, "Varying each input alone"):
            found = each.cover(MOST_POLICIES, lambda solved: solved.policies)
            policies += [solved.policies for _, solved in found]
    worths = np.column_stack([batch.under(each).total for each in policies])
    worths = np.where(best[:, None] - worths > noise[:, None], worths, best[:, None])
    evpi, evppi = _values_of_knowing(variations.model.risk_attitude, best, worths, columns)
    notes = variations.cut_offs_text + _strays_text(variations, columns)
    if (worths.max(axis=1) < best - query.utility_error).any():
        notes += " There are too many policies to try, so each input's value may be more."
    return UncertainInputs(
        query,
        strategy_text(query, solution, job),
        columns,
        options,
        dict(zip(options, chances, strict=True)),
        float(np.mean(batch.regret(variations.held(solution)) == 0)),
        evpi,
        dict(sorted(evppi.items(), key=lambda item: -item[1].value)),
        acceptability(batch) if len(variations.model.used_criteria) > 1 else None,
        notes,
    )


def _drawn(
    variations: InputVariations, random: np.random.Generator, count: int, otherwise: float | None
) -> tuple[dict[Input, Floats], dict[Input, Input]]:
    """Draw the constants that have a distribution, and each row that they don't write.

    Also give the rows that only copy another, each with its original.
    """
    model, bearing = variations.model, variations.bearing
    named = (name for name in model.constants if name in model.distributions)
    constants = [name for name in named if not bearing.isdisjoint(users_of(model, name))]
    written = {node for name in constants for node in users_of(model, name)}
    tables = [
        TableKey(node.name, cpd.lag)
        for node in model.nodes
        if node.kind is Kind.CHANCE and node.name in bearing
        if variations.tied.get(node.name, [node.name])[0] == node.name
        for cpd in filter(has_inputs, node.cpds)
    ]
    rows: dict[Input, Floats] = {}
    copies: dict[Input, Input] = {}
    for key, cases in worth_of_rows(variations.query, tables, otherwise).items():
        cpd = variations.query.cpd(key)
        if cpd.rule and (key.node in written or names_step(cpd)):
            cases = np.where(cpd.follows_rule(cpd.rows).ravel(), np.nan, cases)
        cells = [Input(InputKind.ROW, key.node, c, key.step) for c in np.ndindex(cpd.shape[:-1])]
        for each, worth, original in zip(cells, cases, originals_of(cpd, cases), strict=True):
            if worth > 0 and cells[original] != each:
                copies[each] = cells[original]
            elif worth > 0:
                rows[each] = worth * normalised(cpd.rows.values[each.cell])
    if not (constants or rows):
        raise NotApplicable(_NONE_UNCERTAIN)
    if count * (len(constants) + sum(map(len, rows.values()))) > _MOST_NUMBERS:
        raise TooLarge(f"That is over {_MOST_NUMBERS:,} numbers to draw. Ask for fewer draws.")
    columns = {
        Input(InputKind.CONSTANT, name): drawn_values(
            name, model.distributions[name], random, count
        )
        for name in constants
    }
    for each, alphas in rows.items():
        columns[each], kept = np.zeros((count, len(alphas))), alphas > 0
        columns[each][:, kept] = drawn_rows(random, alphas[kept], np.array([kept.sum()]), count)
    return columns, copies


def _with_copies(columns: Columns, copies: Mapping[Input, Input]) -> Columns:
    return {**columns, **{each: columns[of] for each, of in copies.items()}}


def _one_at_a_time(columns: Columns) -> Columns:
    """Keep one input of each draw, in turn. What is best then may be best in no whole draw."""
    alone = {}
    for turn, (each, values) in enumerate(columns.items()):
        alone[each] = np.full_like(values, np.nan)
        alone[each][turn :: len(columns)] = values[turn :: len(columns)]
    return alone


def _strays_text(variations: InputVariations, columns: Columns) -> str:
    """A value may have been edited, and its distribution forgotten."""
    strays = [
        each.name
        for each, values in columns.items()
        if each.kind is InputKind.CONSTANT
        and not np.quantile(values, 0.01)
        <= each.value(variations.model)
        <= np.quantile(values, 0.99)
    ]
    return f" The draws of {quoted_list(strays)} are far from the typed value." if strays else ""


def _values_of_knowing(
    attitude: RiskAttitude, best: Floats, worths: Floats, columns: Columns
) -> tuple[Sampled, dict[Input, Sampled]]:
    """Give the EVPI and each EVPPI, as gains in the certainty equivalent.

    `worths` has a row for each draw and a column for each policy, and `best` each row's optimum.
    """
    attitude = replace(attitude, origin=float(worths.mean()), span=(worths.min(), best.max()))
    utilities = attitude.utility(worths)
    utilities = utilities[:, np.argsort(-utilities.mean(axis=0), kind="stable")]
    blind = utilities[:, 0]

    def certain(gain: Sampled) -> Sampled:
        if not attitude:
            return gain
        levels = blind.mean() + np.array([0, gain.value, gain.value - gain.error])
        without, knowing, less = attitude.certainty_equivalents(levels).tolist()
        return Sampled(knowing - without, knowing - less)

    gains = utilities - blind[:, None]
    evppi = {each: certain(_evppi(values, gains)) for each, values in columns.items()}
    return certain(Sampled.of(attitude.utility(best) - blind)), evppi


def _evppi(values: Floats, gains: Floats) -> Sampled:
    """`gains` has each policy's gain in each draw, over the first, which is best on average."""
    basis, sizes, _ = np.linalg.svd(_basis(values), full_matrices=False)
    basis = basis[:, sizes > 1e-9 * sizes[0]]
    leverage = np.minimum((basis**2).sum(axis=1, keepdims=True), 1 - 1e-9)
    # What a fit without each draw would predict for it. Judging a fit by its own draws flatters it.
    predicted = (basis @ (basis.T @ gains) - leverage * gains) / (1 - leverage)
    found = Sampled.of(gains[np.arange(len(gains)), predicted.argmax(axis=1)])
    return found._replace(value=max(found.value, 0.0))


def _basis(values: Floats) -> Floats:
    """A linear spline for one number, and for a longer row its entries and their products."""
    columns = values.reshape(len(values), -1)
    columns = columns[:, columns.std(axis=0) > 0]
    columns = columns[:, :-1] if values.ndim > 1 else columns
    terms = list(((columns - columns.mean(axis=0)) / columns.std(axis=0)).T)
    if len(terms) == 1:
        terms += [np.maximum(terms[0] - knot, 0) for knot in np.quantile(terms[0], _KNOTS)]
    elif len(terms) <= _MOST_CROSSED:
        terms += [a * b for a, b in combinations_with_replacement(terms, 2)]
    return np.column_stack([np.ones(len(values)), *terms])
