"""CPU time of the column overview, for 2,000 rows of 1,000 columns."""

import time

import numpy as np

import bneditor
from bneditor.job import Job
from bneditor.learning.cases.overview import summaries
from bneditor.learning.cases.table_match import match

numbers = np.random.default_rng(0).normal(size=(1000, 2000)).round(2)
table = bneditor.read_cases({f"gene {n}": each.astype(str) for n, each in enumerate(numbers)})
changes = {
    "Opening": {},
    "One column's code for a gap": {"missing": {"gene 1": [0]}},
    "Leaving out half the columns": {"leave_out": table.names[::2]},
    "A filter": {"where": "gene 1 > 0"},
}
earlier, known = None, {}
for title, choices in changes.items():
    start = time.thread_time()
    found = match(table, bneditor.Network(), bneditor.Choices(**choices), Job(), earlier=earlier)
    earlier, known = found, dict(zip(found.meanings, summaries(found, known), strict=True))
    print(f"{title}: {time.thread_time() - start:.2f} s")
