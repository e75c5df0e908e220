"""How probabilities are written for people."""

import math
from collections.abc import Sequence


def percent_texts(probabilities: Sequence[float]) -> list[str]:
    """One distribution. A possible state never reads 0%, nor an uncertain one 100%."""
    certain = sum(probability > 0 for probability in probabilities) == 1
    return [_percent_text(probability, certain) for probability in probabilities]


def _percent_text(probability: float, certain: bool) -> str:
    if probability == 0:
        return "0%"
    if certain:
        return "100%"
    if probability < 0.0005:
        return "<0.1%"
    return ">99.9%" if probability >= 0.9995 else f"{probability:.1%}"


def probability_text(log_probability: float, digits: int = 6) -> str:
    """From its natural log, so that a probability too small for a float still shows."""
    if log_probability == -math.inf or abs(log_probability) < 700:
        return f"{math.exp(log_probability):.{digits}g}"
    exponent, fraction = divmod(log_probability / math.log(10), 1)
    return f"{10**fraction:.{digits}g}e{exponent:+.0f}"
