"""The tables from which EM sets out. No cell that may be learned is zero in them."""

from collections.abc import Collection, Sequence

import numpy as np

from bneditor.learning.parameters.counting import Counting, Tables
from bneditor.learning.parameters.estimating import Estimator
from bneditor.model.changes import Floats
from bneditor.model.network import Network
from bneditor.model.rows import normalised

_NUDGE, _SHAKE = 0.02, 0.5
_OUTWEIGHING_PRIORS = 1e3


def is_described(network: Network, hidden: str) -> bool:
    """Whether some child's table already tells the hidden node's states apart."""
    return any(
        network[child].parents.index(hidden) not in network[child].definition.idle_parents
        for child in network.children[hidden]
    )


class Starts:
    def __init__(
        self, estimators: Sequence[Estimator], counter: Counting, hidden: Collection[str], seed: int
    ) -> None:
        self._estimators, self._hidden = estimators, set(hidden)
        self._random = np.random.default_rng(seed)
        self._observed = [counter.observed(each.node) for each in estimators]
        self.vague = {name for name in hidden if not is_described(counter.network, name)}
        """The hidden nodes whose states mean nothing yet."""

    def tables(self, number: int) -> Tables:
        """The first start keeps the meaning that hidden states have. Later ones are random."""
        return {
            estimator.node.name: estimator.table(self._counts(estimator, observed, number))
            for estimator, observed in zip(self._estimators, self._observed, strict=True)
        }

    def _counts(self, estimator: Estimator, observed: Floats, number: int) -> Floats:
        family = {estimator.node.name, *estimator.node.parents}
        if observed.any() and (not number or self._hidden):
            return observed + 1
        if number or family & self.vague or not family & self._hidden:
            base, share = normalised(observed + 1), _SHAKE
        else:
            base, share = estimator.old, _NUDGE
        noise = self._random.dirichlet(np.ones(base.shape[-1]), base.shape[:-1])
        return ((1 - share) * base + share * noise) * _OUTWEIGHING_PRIORS
