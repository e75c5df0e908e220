"""Printing the answer to a query, as text or JSON."""

import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from typing import Any

from bneditor.analysis.marginals import accuracy_text, summary_of
from bneditor.arrays import Floats
from bneditor.cli.terminal import say, say_columns, say_json
from bneditor.drawing.card_contents import CardContents
from bneditor.errors import ModelError
from bneditor.inference.beliefs import Beliefs, Estimate, Explanation
from bneditor.inference.quantities.marginal import Marginal
from bneditor.model.evidence import describe_step
from bneditor.model.network import Network
from bneditor.text import probability_text, utility_texts


def say_beliefs(
    network: Network, names: list[str], beliefs: Beliefs, as_json: bool, above: Sequence[float] = ()
) -> None:
    """Print all that is known, and then raise `ModelError` if anything was withheld.

    Each quantity also gets its probability of exceeding each value in `above`.
    """
    known = [name for name in names if name not in beliefs.withheld]
    withheld = {name: beliefs.withheld[name] for name in names if name in beliefs.withheld}
    log_evidence = None
    with suppress(ModelError):
        log_evidence = beliefs.log_evidence
    if as_json:
        data = _data(
            [n for n in known if not network[n].variable.is_quantity], beliefs, log_evidence
        )
        if quantities := [name for name in known if name in beliefs.quantities]:
            data["quantities"] = {
                name: _quantity_data(beliefs.quantities[name], network[name].unit, above)
                for name in quantities
            }
        say_json({**data, "withheld": withheld} if withheld else data)
    else:
        _say_text(network, known, beliefs, log_evidence, above)
    if withheld and beliefs.unsolved:
        raise ModelError(beliefs.unsolved)
    if withheld:
        name, culprit = next(iter(withheld.items()))
        which = f"“{name}” has" if len(withheld) == 1 else f"{len(withheld):,} nodes have"
        raise ModelError(f"{which} no belief: “{culprit}” has an error. See bneditor check.")
    if log_evidence is None:
        raise ModelError("P(evidence) is withheld: a finding depends on a node with an error.")


def say_joint(
    network: Network, names: list[str], joint: Floats, as_json: bool, exact: bool
) -> None:
    states = {name: network[name].states for name in names}
    if as_json:
        say_json({"exact": exact, "states": states, "joint": joint.tolist()})
        return
    rows = zip(product(*states.values()), joint.ravel().tolist(), strict=True)
    error = 0.0 if exact else math.inf
    say_columns([(*names, "probability"), *((*row, _figure(p, error)) for row, p in rows)])


def say_explanation(explanation: Explanation, as_json: bool, exact: bool) -> None:
    if as_json:
        say_json({"exact": exact, **explanation._asdict()})
        return
    say_columns(list(explanation.states.items()))
    figure = "≈ " * (not exact) + probability_text(explanation.log_probability, 6 if exact else 1)
    say(f"Probability, given the evidence: {figure}")


def _data(names: list[str], beliefs: Beliefs, log_evidence: float | None) -> dict[str, Any]:
    data: dict[str, Any] = {
        "log_evidence": log_evidence,
        "exact": beliefs.exact,
        "posteriors": {name: dict(beliefs[name]) for name in names},
    }
    if beliefs.quantities or beliefs.error:
        data |= {
            "method": beliefs.method,
            "error": _finite(beliefs.error),
            "settled": beliefs.settled,
        }
    if beliefs.unidentified:
        data |= {"settled": False, "unidentified": dict(beliefs.unidentified)}
    if beliefs.solution:
        data["expected_utility"] = beliefs.solution.expected_utility
    if isinstance(beliefs, Estimate):
        data["errors"] = {name: beliefs.errors[name] for name in names}
        data["samples"], data["effective_samples"] = beliefs.samples, beliefs.effective_samples
    return data


def _quantity_data(marginal: Marginal, unit: str, above: Sequence[float]) -> dict[str, Any]:
    known = summary_of(marginal)
    return {
        "unit": unit,
        "mean": _finite(known.mean),
        "sd": _finite(known.sd),
        "percentiles": {str(each): _finite(value) for each, value in known.percentiles.items()},
        "masses": [*map(list, marginal.masses.items())],
        "above": [[value, marginal.sf(value)] for value in above],
        "error": _finite(marginal.error),
        "settled": marginal.settled,
    }


def _finite(value: float) -> float | None:
    """JSON has no other numbers."""
    return float(value) if math.isfinite(value) else None


def _quantity_rows(marginal: Marginal, above: Sequence[float]) -> list[tuple[str, str]]:
    known, error = summary_of(marginal), marginal.error if marginal.settled else math.inf
    figures = {"mean": known.mean, "sd": known.sd}
    figures |= {f"{each}%": known.percentiles[each] for each in (5, 25, 50, 75, 95, 99)}
    chances = {f"P(= {at:g})": mass for at, mass in known.spikes.items() if mass >= 1e-4}
    chances |= {f"P(> {value:.15g})": marginal.sf(value) for value in above}
    return [
        *((title, known.text(value, 6)) for title, value in figures.items()),
        *((title, _figure(chance, error)) for title, chance in chances.items()),
    ]


def _say_text(
    network: Network,
    names: list[str],
    beliefs: Beliefs,
    log_evidence: float | None,
    above: Sequence[float],
) -> None:
    if about := describe_step(network):
        say(about)
    if isinstance(beliefs, Estimate):
        say(
            f"Approximate, from {beliefs.samples:,} samples ({beliefs.effective_samples:,.0f} "
            "effective), ± one standard error"
        )
    elif (beliefs.quantities or beliefs.error) and not beliefs.unidentified:
        say(f"Method: {beliefs.method}. {accuracy_text(beliefs)}")
    if beliefs.unidentified:
        say(accuracy_text(beliefs))
    if log_evidence is not None and network.entered.tracks:
        sign, digits = ("=", 7) if beliefs.exact else ("≈", 3)
        say(f"P(evidence) {sign} {probability_text(log_evidence, digits)}")
    if solution := beliefs.solution:
        (worth,) = utility_texts(
            [solution.certainty_equivalent], beliefs.lowered.utility_error if beliefs.lowered else 0
        )
        say(f"The best policy has the {solution.measure} {worth}. {solution.caveats}".strip())
    for name in names:
        error = beliefs.error_of(name)
        if network[name].variable.is_quantity:
            say(f"{name}  {network[name].unit}".rstrip())
            say_columns(_quantity_rows(beliefs.quantities[name], above), "  ")
            continue
        reading = CardContents.of(network, network[name], beliefs)
        say(f"{name}  {'not identifiable' if reading.unidentified else reading.summary}".rstrip())
        if isinstance(beliefs, Estimate):
            errors = beliefs.errors[name]
            rows = [
                (s, f"≈ {p:.4f} ± {max(errors[s], 1e-4):.4f}") for s, p in beliefs[name].items()
            ]
        else:
            rows = [(state, _figure(belief, error)) for state, belief in beliefs[name].items()]
        if name in beliefs.quantities:
            rows += _quantity_rows(beliefs.quantities[name], above)[2:]
        say_columns(rows, "  ")


def _figure(probability: float, error: float = 0.0) -> str:
    """Six digits, or all of them where six would make the uncertain look certain.

    With a relative `error`, only the digits that it leaves.
    """
    if error and 0 < probability < 1:
        nearer = min(probability, 1 - probability)
        digits = min(max(math.floor(-math.log10(min(error, 1))), 1), 6)
        vouched = float(f"{nearer:.{digits}g}")
        return f"≈ {vouched if probability < 0.5 else 1 - vouched:.15g}"
    text = f"{probability:.6g}"
    return f"{probability:.15g}" if text == "1" else text
