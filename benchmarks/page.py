"""Sizes published pages, and times a click in Chromium, up to the next frame.

Targets: hepar2 under 1 MB, a click under 50 ms, and answers within 1e-9.
"""

import gzip
import json
import os
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

import bneditor

SHARED = Path(__file__).resolve().parents[2] / "shared"
NAMES = "alarm", "insurance", "hailfinder", "hepar2", "win95pts", "pathfinder", "andes"
CLICKS = """async () => {
    const rows = all("#view .row"), times = [];
    const frame = () => new Promise(done => requestAnimationFrame(() => setTimeout(done)));
    for (let i = 0; i < 20; i++) {
        const row = rows[((i >> 1) * 37) % rows.length];
        await frame();
        const start = performance.now();
        row.dispatchEvent(new MouseEvent("click", {bubbles: true}));
        const script = performance.now() - start;
        await frame();
        times.push([script, performance.now() - start]);
    }
    return times;
}"""
BELIEFS = """evidence => {
    const found = new Map(Object.entries(evidence).map(([name, given]) => findingOf(
        (given.map ? "likelihood:" : "") + [name, given].map(encodeURIComponent).join("="))));
    return JSON.stringify(inference.answer(found).beliefs);
}"""
STATED = "measured.share"


def register():
    rows = [f"R{i}\t{5 + i}%\t{1000 * i}\t{2000 * i}\t{5000 * i}" for i in range(1, 31)]
    header = "Risk\tChance\tLow\tLikely\tHigh"
    network = bneditor.add_risks(bneditor.Network(), "\n".join([header, *rows]))
    network = bneditor.add_node(network, "Over budget", parents=["Total"])
    return bneditor.set_formula(network, "Over budget", "Total > 450000")


def largest_error(tab, network, name):
    errors = []
    for query in json.loads(gzip.decompress((SHARED / f"answers/{name}.json.gz").read_bytes())):
        found = dict(
            zip(network, json.loads(tab.evaluate(BELIEFS, query["evidence"])), strict=True)
        )
        for node, right in query["posteriors"].items():
            errors += [abs(a - b) for a, b in zip(found[node], right.values(), strict=True)]
    return max(errors)


def main():
    os.environ.setdefault("BNEDITOR_WAIT_FOR_COMPILER", "1")
    print("network        MB  publish, s  script, ms  to the frame, ms  CPU, ms  largest error")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1366, "height": 768})
        tools = tab.context.new_cdp_session(tab)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def cpu_seconds():
            metrics = tools.send("Performance.getMetrics")["metrics"]
            return next(each["value"] for each in metrics if each["name"] == "ThreadTime")

        networks = {name: bneditor.load(SHARED / f"networks/{name}.bif.gz") for name in NAMES}
        for name, network in (networks | {"30 risks": register()}).items():
            path, start = Path(folder, f"{name}.html"), time.perf_counter()
            bneditor.save_page(network, path)
            seconds = time.perf_counter() - start
            tab.goto(path.as_uri())
            before = cpu_seconds()
            script, whole = map(statistics.median, zip(*tab.evaluate(CLICKS), strict=True))
            cpu = (cpu_seconds() - before) * 1000 / 20
            error = largest_error(tab, network, name) if name in NAMES else tab.evaluate(STATED)
            print(
                f"{name:<11}{path.stat().st_size / 1e6:6.2f}{seconds:12.1f}{script:12.1f}"
                f"{whole:18.1f}{cpu:9.1f}{error:15.0e}"
            )


if __name__ == "__main__":
    main()
