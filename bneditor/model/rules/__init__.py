"""Rules that write a table. A new kind is one module, imported and listed here."""

from collections.abc import Mapping

from bneditor.model.rule import Rule
from bneditor.model.rules.deterministic import Deterministic
from bneditor.model.rules.formula import Formula
from bneditor.model.rules.logistic import Logistic
from bneditor.model.rules.noisy_max import NoisyMax
from bneditor.model.rules.ranked import Ranked

__all__ = ["RULES", "Deterministic", "Formula", "Logistic", "NoisyMax", "Ranked"]

RULES: Mapping[str, type[Rule]] = {
    NoisyMax.kind: NoisyMax,
    Deterministic.kind: Deterministic,
    Ranked.kind: Ranked,
    Formula.kind: Formula,
    Logistic.kind: Logistic,
}
