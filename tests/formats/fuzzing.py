"""Fuzz the readers, starting from our own files. The only outcomes are a network or a `FileError`.

    pip install atheris
    python -m tests.formats.fuzzing FOLDER -max_total_time=180 -timeout=5 -artifact_prefix=FOLDER-

FOLDER gets the seeds and keeps the corpus. Other options go to libFuzzer.
"""

import json
import math
import random
import re
import sys
from contextlib import suppress
from copy import deepcopy
from pathlib import Path

_WORD = re.compile(r"[\w.#@-]+|.", re.S)
_JSON = re.compile(r'(?<= = ")[\[%][^"]*|\A\{\s*".*', re.S)
_ODD_VALUES = [None, True, 0, -1, 0.5, 10**12, 1e308, math.inf, math.nan, "", "x", [], [[]], {}]
_ODD = [
    "",
    "0",
    "-1",
    "1",
    "2",
    "1e999",
    "nan",
    "-inf",
    "99999999999",
    "1e300",
    "²",
    "#9",
    "@undef",
]


def seeds() -> list[str]:
    import bneditor
    from bneditor.formats.files import FORMATS
    from tests import diagrams, processes
    from tests.formats import programs, samples
    from tests.formats import test_expressions as expressions
    from tests.formats import test_hugin_classes as classes

    texts = [text for name, text in vars(programs).items() if name.isupper()]
    texts += [path.read_text("utf-8") for path in (samples.NOISY_MAX, *samples.CASES.glob("*.bif"))]
    everything = bneditor.update_nodes(samples.everything(), ["Größe"], note="short")
    weighted = diagrams.umbrella()
    weighted = bneditor.update_nodes(weighted, weighted.utilities, weight=2.0)
    for network in (everything, weighted, processes.two_chains(), processes.random_process(3)):
        keys = [known.key for known in FORMATS if known.key not in ("dot", "uai")]
        for key in keys:
            with suppress(bneditor.FileError):  # Not every format holds decisions.
                texts.append(bneditor.dumps(network, key))
    for network in map(bneditor.load, sorted(samples.CASES.parent.glob("version-2-*.bif"))):
        for key in ("bif", "xdsl-rules", "net-classes", "cmpx", "dagitty"):
            with suppress(bneditor.FileError):
                texts.append(bneditor.dumps(network, key))
    return [
        *texts,
        classes.SITE + classes.REACH + classes.RIVER,
        'dag { bb="0,0,1,1" u [latent,pos="0,1"] x [exposure] x <- u -> {y z} x -> y z <-> y }',
        '[1] "[A][C|A:B][B][D|C]"',
        expressions.hugin('if (A == "a", Normal (0, 1), Gamma (2, sqrt (3)))'),
        expressions.genie('If(A="a", Choose(1, 2, Normal(0, 1)), Uniform(1, 2) ^ 2)'),
        expressions.netica("X (A) = A == a ? K * 2 : max (A, 1) / 4"),
        expressions.netica("p (X | A) = NormalDist (X, A + K, 2)"),
        expressions.agena("TNormal(1, 2, 0, 5)"),
        expressions.agena("Binomial(10, 0.5)", "IntegerInterval"),
    ]


def mutated(text: str, seed: int) -> str:
    """Whole words and lines change, which keeps more of a file's grammar than odd bytes do."""
    chance = random.Random(seed)
    if chance.random() < 0.5 and (found := list(_JSON.finditer(text))):
        one = chance.choice(found)
        with suppress(ValueError):  # It goes on in another property, or an earlier change broke it.
            return text[: one.start()] + _mutated_json(one[0], chance) + text[one.end() :]
    for _ in range(chance.randint(1, 3)):
        by_line = chance.random() < 0.35
        parts = (text.splitlines(keepends=True) if by_line else _WORD.findall(text)) or [""]
        places = [at for at, part in enumerate(parts) if by_line or part[:1].isalnum()] or [0]
        at, other = chance.choice(places), parts[chance.choice(places)]
        parts[at] = chance.choice(
            ["", other, other + parts[at]] if by_line else [other, chance.choice(_ODD)]
        )
        text = "".join(parts)
    return text


def _mutated_json(text: str, chance: random.Random) -> str:
    """One value changes, in a file of JSON or in one of our properties."""
    from bneditor.formats.properties import data_of, data_property

    def slots(data):
        for key in data if isinstance(data, dict) else range(len(data)):
            yield data, key
            if isinstance(data[key], dict | list):
                yield from slots(data[key])

    is_file = '"' in text
    root = [json.loads(text) if is_file else data_of(text)]
    (holder, key), (other, its) = chance.choices(list(slots(root)), k=2)
    holder[key] = chance.choice([deepcopy(other[its]), chance.choice(_ODD_VALUES)])
    if holder is not root and chance.random() < 0.15:
        del holder[key]
    return json.dumps(root[0]) if is_file else next(data_property("x", root[0])).split('"')[1]


def try_text(text: str) -> None:
    """What opens must also be drawn, reopen as it was, and be exported or refused."""
    import bneditor

    try:
        network = bneditor.loads(text, accept_changes=True)
    except bneditor.FileError:
        return
    bneditor.check(bneditor.with_positions(network))
    assert bneditor.loads(bneditor.dumps(network)) == network
    for format in ("xdsl-rules", "net", "dne", "xmlbif"):
        exported = ""
        with suppress(bneditor.FileError):
            exported = bneditor.dumps(network, format)
        if exported and len(bneditor.loads(exported)) != len(network):
            # As where a formula names the step, or other utilities.
            assert any(node.cpd.rule or node.later for node in network.nodes)
            assert bneditor.losses(network, "exported", format)


def typed_texts():
    """Pairs of a sound text and what reads it. The only outcomes are a result or an `Error`."""
    import bneditor as bn
    from bneditor.drawing.stages.slides import steps_among
    from tests.formats.showcase import cohort, study_cases, wary

    cases, diagram, process = bn.read_cases(study_cases()), wary(), cohort()
    readers = {
        'Age >= 40 and not (Dose == "low" or "no" != Death) or Abs(Age - 2) < If(Age > 1, 9, 2)': (
            lambda text: bn.prepare_cases(cases, where=text)
        ),
        "Max(0, Normal(10, 2)) * Beta(2, 8) + Binomial(5, 0.5) / PERT(1, 2, 4)": (
            lambda text: bn.set_constant(diagram, "Price", 1, text)
        ),
        "ln(Total + 1000) - Exp(-Total / 50) ^ 2": (
            lambda text: bn.solve(bn.set_risk_attitude(diagram, formula=text))
        ),
        'If(Treat == "yes" and step < 2, 100 * 1.03 ^ step, Min(step, 1) / 4)': (
            lambda text: bn.solve(bn.set_formula(process, "Drug", text))
        ),
        "3-9, 12; 1 – 2": lambda text: steps_among(text, range(5, 25)),
    }
    return list(readers.items())


def main() -> None:
    import atheris

    with atheris.instrument_imports(include=["bneditor"], enable_loader_override=False):
        texts = seeds()
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(texts):
        (folder / f"seed-{number}").write_text(text, "utf-8")

    def mutate(data: bytes, most: int, seed: int) -> bytes:
        if seed % 4 == 0:
            return atheris.Mutate(data, most)
        return mutated(data.decode(errors="replace"), seed).encode()[:most]

    atheris.Setup(sys.argv, lambda d: try_text(d.decode(errors="replace")), custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
