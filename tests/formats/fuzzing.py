"""Fuzz the readers, starting from our own files. The only outcomes are a network or a `FileError`.

    pip install atheris
    python -m tests.formats.fuzzing FOLDER -max_total_time=180 -timeout=5 -artifact_prefix=FOLDER-

FOLDER gets the seeds and keeps the corpus. Other options go to libFuzzer.
"""

import sys
from pathlib import Path


def seeds() -> list[str]:
    import bneditor
    from bneditor.formats.files import FORMATS
    from tests import diagrams, processes
    from tests.formats import programs, samples

    texts = [text for name, text in vars(programs).items() if name.isupper()]
    texts += [path.read_text("utf-8") for path in (samples.NOISY_MAX, *samples.CASES.glob("*.bif"))]
    everything = bneditor.update_nodes(samples.everything(), ["Größe"], note="short")
    weighted = diagrams.umbrella()
    weighted = bneditor.update_nodes(weighted, weighted.utilities, weight=2.0)
    for network in (everything, weighted, processes.two_chains(), processes.random_process(3)):
        keys = [known.key for known in FORMATS if known.key not in ("dot", "uai")]
        texts += [bneditor.dumps(network, key) for key in keys]
    return texts


def try_text(text: str) -> None:
    """What opens must also be drawn, be saved, and reopen as it was."""
    import bneditor

    try:
        network = bneditor.loads(text, accept_changes=True)
    except bneditor.FileError:
        return
    bneditor.with_positions(network)
    assert bneditor.loads(bneditor.dumps(network)) == network


def main() -> None:
    import atheris

    with atheris.instrument_imports(include=["bneditor"], enable_loader_override=False):
        texts = seeds()
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(texts):
        (folder / f"seed-{number}").write_text(text, "utf-8")
    atheris.Setup(sys.argv, lambda data: try_text(data.decode(errors="replace")))
    atheris.Fuzz()


if __name__ == "__main__":
    main()
