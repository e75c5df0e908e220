"""Questions that ask for a step before it is shown."""

import random
from collections.abc import Iterable
from itertools import islice

from bneditor.teaching.steps import Question

MOST_OPTIONS = 4
_MOST_CONSIDERED = 40


def question(prompt: str, right: Iterable[str], wrong: Iterable[str]) -> Question | None:
    """A choice among a few options, or None if there is no wrong one to offer.

    The first of `right` is always offered. The same question gets the same options.
    """
    answers = list(right)
    others = dict.fromkeys(islice(wrong, _MOST_CONSIDERED))
    decoys = [option for option in others if option not in answers]
    if not decoys:
        return None
    options = [answers[0], *decoys[: MOST_OPTIONS - 1]]
    random.Random(prompt + answers[0]).shuffle(options)
    return Question(prompt, tuple(options), frozenset(answers).intersection(options))
