"""The kernel that enters findings and passes messages, as few as the change allows.

Collecting redoes only the stations between a changed finding and the root. Distributing skips
the branches whose rows kept their posterior, and the runs of cells that findings have ruled out.
A station's flags say what it still owes, so work that was stopped resumes where it must.
"""

import math

import numpy as np

from bneditor.inference.arithmetic import (
    CANCELLED,
    FINISHED,
    LOG_LEAST_SAFE,
    UNDERFLOW,
    add_logs,
)
from bneditor.inference.jit import Indices, Ints, Records, kernel, subkernel
from bneditor.job import DONE, STOP
from bneditor.model.changes import Floats

NO_FINDING, LIKELIHOOD = -1, -2
"""In `observed`, where a hard finding is its state's index."""

UP, POSTERIOR, SCRATCH = range(3)
"""The rows of `messages`: the findings below given each row, scaled; each row's posterior."""

NEVER_MAXIMISE = 1 << 62
CHUNK = 512
_SAME = 1e-14
"""A posterior that moved by less than this share of itself differs only by rounding."""
_LEAST_FLOAT = 5e-324


@subkernel
def _multiply(
    products: Floats, source: Floats, message: Floats, links: Indices, logs: bool
) -> None:
    if logs:
        for cell in range(len(products)):
            products[cell] = source[cell] + message[links[cell]]
    else:
        for cell in range(len(products)):
            products[cell] = source[cell] * message[links[cell]]


@subkernel
def _accumulate(
    message: Floats, links: Indices, products: Floats, logs: bool, maximise: bool
) -> None:
    if maximise:
        for cell in range(len(products)):
            message[links[cell]] = max(message[links[cell]], products[cell])
    elif logs:
        for cell in range(len(products)):
            message[links[cell]] = add_logs(message[links[cell]], products[cell])
    else:
        for cell in range(len(products)):
            message[links[cell]] += products[cell]


@subkernel
def _scale(stations: Records, index: int, message: Floats, logs: bool) -> None:
    """Bring the largest entry to 1, and note it and the least entry that isn't zero."""
    zero = -math.inf if logs else 0.0
    peak, least = zero, math.inf
    for row in range(len(message)):
        peak = max(peak, message[row])
        least = min(least, message[row] if message[row] > zero else math.inf)
    own = stations[index]
    own["log_peak"], own["log_least_message"] = -math.inf, 0
    if peak > zero:
        own["log_peak"] = peak if logs else math.log(peak)
        own["log_least_message"] = (least if logs else math.log(least)) - own["log_peak"]
        for row in range(len(message)):
            message[row] = message[row] - peak if logs else message[row] / peak


@subkernel
def _enter(
    stations: Records, observed: Ints, likelihoods: Floats, entered: Ints, up: Floats, logs: bool
) -> None:
    for probe in range(len(observed)):
        finding = observed[probe]
        if finding == entered[probe]:
            continue
        # The caller spoils `entered` when a likelihood changes.
        entered[probe] = finding
        own = stations[probe]
        message = up[own["messages_at"] : own["messages_at"] + own["rows"]]
        for state in range(len(message)):
            weight = 1.0 if finding == state or finding == NO_FINDING else 0.0
            if finding == LIKELIHOOD:
                weight = likelihoods[own["messages_at"] + state]
            message[state] = math.log(weight) if logs else weight
        _scale(stations, probe, message, logs)
        own["informed"], own["log_scale"] = finding != NO_FINDING, own["log_peak"]
        stations[own["parent"]]["must_collect"] = 1


@subkernel
def _with_findings(
    stations: Records,
    index: int,
    first: int,
    source: Floats,
    products: Floats,
    indices: Indices,
    up: Floats,
    logs: bool,
) -> None:
    """Multiply `source`, which holds the cells from `first` on, by what the children have to say."""
    multiplied = False
    child = stations[index]["first_child"]
    while child >= 0:
        other = stations[child]
        if other["informed"]:
            links = indices[other["link_at"] + first :]
            _multiply(products, products if multiplied else source, up[other["messages_at"] :], links, logs)
            multiplied = True
        child = other["next_sibling"]
    if not multiplied:
        for cell in range(len(products)):
            products[cell] = source[cell]


@subkernel
def _collect(
    stations: Records,
    index: int,
    weights: Floats,
    indices: Indices,
    up: Floats,
    chunk: Floats,
    logs: bool,
    maximise: bool,
    signals: Ints,
) -> int:
    own = stations[index]
    informed, log_scale, log_least = maximise, 0.0, own["log_least_weight"]
    child = own["first_child"]
    while child >= 0:
        other = stations[child]
        if other["informed"]:
            informed = True
            log_scale += other["log_scale"]
            log_least += other["log_least_message"]
        child = other["next_sibling"]
    if not logs and log_least < LOG_LEAST_SAFE:
        return UNDERFLOW
    if informed:
        message = up[own["messages_at"] : own["messages_at"] + own["rows"]]
        message[:] = -math.inf if logs else 0.0
        for first in range(0, own["cells"], CHUNK):
            if signals[STOP]:
                return CANCELLED
            count = min(CHUNK, own["cells"] - first)
            source = weights[own["weights_at"] + first :][:count]
            _with_findings(
                stations, index, first, source, chunk[:count], indices, up, logs
            )
            _accumulate(message, indices[own["rows_at"] + first :], chunk[:count], logs, maximise)
        _scale(stations, index, message, logs)
        log_scale += own["log_peak"]
    own["informed"], own["log_scale"], own["log_least_cell"] = informed, log_scale, log_least
    own["must_collect"], own["must_distribute"] = 0, 1
    if own["parent"] >= 0:
        stations[own["parent"]]["must_collect"] = 1
    return FINISHED


@subkernel
def _distribute(
    stations: Records,
    index: int,
    weights: Floats,
    indices: Indices,
    messages: Floats,
    chunk: Floats,
    logs: bool,
    signals: Ints,
) -> int:
    own, zero = stations[index], -math.inf if logs else 0.0
    up, posteriors, scratch = messages[UP], messages[POSTERIOR], messages[SCRATCH]
    start, stop = own["messages_at"], own["messages_at"] + own["rows"]
    down = posteriors[start:stop]
    least = 1.0
    for row in range(len(down)):
        least = min(least, down[row] if down[row] > 0 else 1.0)
    if not logs and math.log(least) + own["log_least_cell"] < LOG_LEAST_SAFE:
        return UNDERFLOW
    if own["informed"]:
        # The posterior already counts the findings below, and the cells will count them again.
        posterior, below, down = down, up[start:stop], scratch[start:stop]
        peak = own["log_peak"] if logs else math.exp(own["log_peak"])
        for row in range(len(down)):
            ratio = (
                posterior[row] - below[row] - peak if logs else posterior[row] / (below[row] * peak)
            )
            down[row] = ratio if posterior[row] > zero else zero

    child = own["first_child"]
    while child >= 0:
        scratch[stations[child]["messages_at"] :][: stations[child]["rows"]] = zero
        child = stations[child]["next_sibling"]
    for first in range(0, own["cells"], CHUNK):
        if signals[STOP]:
            return CANCELLED
        count = min(CHUNK, own["cells"] - first)
        rows, products = indices[own["rows_at"] + first :], chunk[:count]
        row, last_row = np.int64(rows[0]), np.int64(rows[count - 1])
        while row <= last_row and down[row] == zero:
            row += 1
        if row > last_row:
            continue
        _multiply(products, weights[own["weights_at"] + first :], down, rows, logs)
        if own["informed"]:
            _with_findings(stations, index, first, products, products, indices, up, logs)
        child = own["first_child"]
        while child >= 0:
            other = stations[child]
            links = indices[other["link_at"] + first :]
            _accumulate(scratch[other["messages_at"] :], links, products, logs, count < 0)
            child = other["next_sibling"]

    child = own["first_child"]
    while child >= 0:
        other = stations[child]
        fresh = scratch[other["messages_at"] :][: other["rows"]]
        kept = posteriors[other["messages_at"] :][: other["rows"]]
        row = 0
        while row < len(fresh) and (
            fresh[row] == kept[row]
            or abs(fresh[row] - kept[row]) <= _SAME * (1.0 if logs else fresh[row])
        ):
            row += 1
        if row < len(fresh):
            other["must_distribute"] = 1
            for row in range(len(fresh)):
                kept[row] = fresh[row]
        child = other["next_sibling"]
    own["must_distribute"] = 0
    return FINISHED


@subkernel
def _read(stations: Records, root: int, posteriors: Floats, results: Floats, logs: bool) -> None:
    for probe in range(root):
        own = stations[probe]
        if own["must_distribute"]:
            own["must_distribute"] = 0
            total = 0.0
            for row in range(own["messages_at"], own["messages_at"] + own["rows"]):
                results[row] = posteriors[row]
                if logs:
                    # What is possible stays above zero, however unlikely.
                    possible = posteriors[row] > -math.inf
                    results[row] = max(math.exp(posteriors[row]), _LEAST_FLOAT * possible)
                total += results[row]
            for row in range(own["messages_at"], own["messages_at"] + own["rows"]):
                results[row] /= total


@kernel
def propagate(
    stations: Records,
    downward: Ints,
    weights: Floats,
    indices: Indices,
    messages: Floats,
    findings: Ints,
    probes: Floats,
    logs: bool,
    maximised_phase: int,
    distribute: bool,
    signals: Ints,
) -> tuple[int, float]:
    """Returns a status and the log of P(findings).

    `findings` holds what is observed at each probe, and what was last entered there. `probes`
    holds the likelihoods, and gets the posteriors. Stations from `maximised_phase` on take the
    maximum in place of the sum.
    """
    chunk = np.empty(CHUNK, np.float64)
    root = downward[0]
    _enter(stations, findings[0], probes[0], findings[1], messages[UP], logs)
    for turn in range(len(downward) - 1, -1, -1):
        index = downward[turn]
        if stations[index]["must_collect"]:
            maximise = stations[index]["phase"] >= maximised_phase
            status = _collect(
                stations, index, weights, indices, messages[UP], chunk, logs, maximise, signals
            )
            if status != FINISHED:
                return status, 0.0
    log_evidence = stations[root]["log_scale"]
    if distribute and log_evidence > -math.inf:
        messages[POSTERIOR, stations[root]["messages_at"]] = 0.0 if logs else 1.0
        for index in downward:
            if stations[index]["must_distribute"]:
                status = _distribute(
                    stations, index, weights, indices, messages, chunk, logs, signals
                )
                if status != FINISHED:
                    return status, 0.0
            signals[DONE] += stations[index]["cells"]
        _read(stations, root, messages[POSTERIOR], probes[1], logs)
    return FINISHED, log_evidence
