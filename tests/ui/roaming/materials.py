"""What there is to open, type and press."""

import random
from contextlib import suppress

import numpy as np

import bneditor as bn
from bneditor.formats.files import FORMATS
from tests.diagrams import umbrella, wildcatter
from tests.formats.showcase import SHOWCASE, study_cases
from tests.processes import random_process, two_chains

NUMBERS = ("0", "1", "2", "3", "7", "40", "0.5", ".25", "0,3", "30%", "1/3", "-1", "1e-300")
TEXTS = (
    *NUMBERS * 2,
    *("", " ", "1e999", "nan", "inf", "1/0", "150", "5000", "0 10 20", "1-3", "yes", "A", "Rain"),
    *("a, b, c", "Rain (t-1)", "R&D", "<b>bold</b>", 'a "b" \\', "x; {y}", "=1+1", "%s {0}"),
    *("Größe", "雨 🌧", "long " * 60, "two\nlines", "0.1\t0.9\n0.6\t0.4", "if(A, 1, 0)"),
)
FORMULAS = (
    *("{0}", "{0} + {1}", "2 * {0} - Price", "Normal({0}, 1)", "Poisson(3)", "Beta(2, 8)"),
    *("If(step < 2, {0}, 0)", "{0} > 1", '{0} == "yes"', "Age >= 40", 'N0 != "a"', "1 / {0}"),
    *("ln(Total + 1000)", "Total^2", "Price", "Cost", "Health", "6%", "3-9, 12", "> 2"),
)
"""Each {} is a node of the network that is open."""
KEYS = (
    *("Return", "Escape", "Tab", "Delete", "Space", "Up", "Down", "Left", "Right") * 2,
    *("Backspace", "Shift+Tab", "Home", "End", "PgUp", "PgDown", "F2", "F6", "Menu", "Insert"),
    *("Shift+Down", "Shift+Right", "Ctrl+Down", "Alt+Left", "Ctrl+Return", "Shift+Return"),
    *("Ctrl+A", "Ctrl+C", "Ctrl+X", "Ctrl+V", "Ctrl+D", "A", "V", "N", "1", "2", "+", "-"),
)


class Materials:
    """Files in a scratch folder. Nothing is ever written outside it."""

    def __init__(self, folder):
        self.folder = folder
        small = {name: bn.example(name) for name in ("asia", "sprinkler", "machine-wear")}
        small |= {"umbrella": umbrella(), "oil": wildcatter(), "chains": two_chains()}
        small |= {"process": random_process(1), "tangle": _tangle(12, 3)}
        small |= {name: make() for name, make in SHOWCASE.items()}
        small |= {name: bn.example(name) for name in ("hiv", "cost-risk", "incinerator")}
        self.networks = [example.path for example in bn.examples()]
        for name, network in small.items():
            self.networks += [self._network(f"{name}.bif", network)] * 3
        self.diagrams = [folder / f"{name}.bif" for name in small if small[name].is_diagram]
        self.processes = [folder / f"{name}.bif" for name in small if small[name].is_dynamic]
        self.students = folder / "students"
        self.students.mkdir()
        for name in ("asia", "appraisal", "river"):
            self._network(f"students/{name}.bif", small[name])
        endings = dict.fromkeys(known.extensions[0] for known in FORMATS if known.reading)
        for ending in [*endings, ".bif.gz"]:
            for name in ("asia", "oil", "chains", "river"):
                with suppress(bn.FileError):  # Not every format can hold decisions or time.
                    self.networks.append(self._network(f"as {name}{ending}", small[name]))
        self.large = self._network("large.bif", _tangle(150, 4))
        self.too_large = self._network("dense.bif", _tangle(250, 6, reach=120))
        self.studies = [(each.path, each.cases) for each in bn.examples() if each.cases]
        self.studies.append((folder / "asia.bif", self._cases("asia.csv", small["asia"], 300)))
        self.long_study = folder / "tangle.bif", self._cases("long.csv", small["tangle"], 20_000)
        self.studies.append((folder / "tangle.bif", self._survey()))
        for name in ("study.csv.gz", "study.parquet"):
            bn.write_cases(bn.read_cases(study_cases()), folder / name)
            self.studies.append((folder / "study.bif", folder / name))
        for name in ("incinerator", "appraisal", "river"):
            self.studies.append(
                (folder / f"{name}.bif", self._cases(f"{name}.csv", small[name], 200))
            )
        self.broken = [folder / name for name in ("cut.bif", "empty.bif", "empty.csv")]
        for path, text in zip(self.broken, (bn.dumps(small["asia"])[:900], "", ""), strict=True):
            path.write_text(text)
        self.written = folder / "written"
        self.written.mkdir()

    def _network(self, name, network):
        bn.save(network, self.folder / name, notify=lambda _: None)
        return self.folder / name

    def _cases(self, name, network, count):
        bn.write_cases(bn.sample(network, count, seed=1), self.folder / name)
        return self.folder / name

    def _survey(self):
        """Numbers, gaps, a constant, an identifier and states that the network lacks."""
        dice = random.Random(0)
        lines = ["Id,Age,N0,N1,Same,Blank,Größe"] + [
            f"p{row},{dice.gauss(50, 15):.1f},{dice.choice(['a', 'b', '', 'A '])},"
            f"{dice.choice('abz')},1,,{dice.choice(['1', '2', '3', 'NA'])}"
            for row in range(120)
        ]
        (self.folder / "survey.csv").write_text("\n".join(lines), encoding="utf-8")
        return self.folder / "survey.csv"


def _tangle(size, most_parents, reach=25):
    """Random arcs and tables. Every fourth node is numeric."""
    dice, network = np.random.default_rng(size), bn.Network()
    for place in range(size):
        near = list(network)[-reach:]
        parents = dice.permutation(near)[: dice.integers(most_parents)].tolist()
        states = ["a", "b", "c"][: dice.integers(2, 4)]
        rows = int(np.prod([len(network[parent].states) for parent in parents]))
        table = dice.dirichlet([1] * len(states), rows)
        network = bn.add_node(network, f"N{place}", states, parents=parents, table=table)
        if place % 4 == 3:
            network = bn.set_intervals(network, f"N{place}", range(len(states) + 1))
    return network
