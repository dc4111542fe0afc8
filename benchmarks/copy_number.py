"""The default segmentation of real copy-number tracks, beside circular binary segmentation (CBS).

The data and each score's definition are in tracks/ under RANDCORE_DATA. CBS is R's DNAcopy, with
its defaults, and is left out if R or that package is missing.
"""

import os
import shutil
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import randcore as rc
from benchmarks.harness import print_table

# The length of an added event (0 is the rest of the chromosome), its height, and the error allowed.
EVENTS = {
    "arm +0.2": (0, 0.2, 15),
    "10 bins +0.58": (10, 0.58, 2),
    "3 bins -1": (3, -1, 2),
    "2 bins +3": (2, 3, 2),
}
CBS = """
suppressMessages(library(DNAcopy)); set.seed(1); x <- read.csv(commandArgs(TRUE)[1])
seconds <- system.time(s <- segment(CNA(x$value, x$chrom, x$start), verbose = 0)$output)
cat(seconds[["user.self"]], as.integer(as.character(s$chrom)), s$loc.start)
"""


def as_track(chromosomes):
    starts = np.concatenate([np.arange(len(values)) for values in chromosomes])
    numbers = np.repeat(np.arange(len(chromosomes)), list(map(len, chromosomes)))
    columns = {"chrom": numbers, "start": starts, "end": starts + 1}
    return pd.DataFrame(columns | {"value": np.concatenate(chromosomes)})


def together(chromosomes, sensitivity=1.0):
    """Return each chromosome's changes, and the CPU time taken."""
    track, began = as_track(chromosomes), time.process_time()
    changes = rc.segment(track, sensitivity=sensitivity, workers=1).changes
    seconds = time.process_time() - began
    places = changes["position"]
    return [places[changes["sequence"] == str(i)] for i in range(len(chromosomes))], seconds


def apart(chromosomes):
    began = time.process_time()
    return [rc.segment(x).change_points for x in chromosomes], time.process_time() - began


def with_cbs(chromosomes):
    with tempfile.TemporaryDirectory() as folder:
        as_track(chromosomes).to_csv(path := Path(folder) / "track.csv")
        seconds, *rest = subprocess.check_output(["Rscript", "-e", CBS, path], text=True).split()
    numbers, starts = np.array(rest, float).reshape(2, -1)
    return [starts[numbers == i][1:] for i in range(len(chromosomes))], float(seconds)


def near(places, place, error):
    return bool((abs(places - place) <= error).any())


def coriell(folder, method):
    """Return the breakpoints found, and the other changes."""
    probes = pd.read_csv(folder / "coriell15.csv.gz").dropna(subset="log2")
    found = extra = 0
    for _, sample in probes[probes["chrom"] <= 22].groupby("sample"):
        parts = [part for _, part in sample.groupby("chrom")]
        results = method([part["log2"].to_numpy() for part in parts])[0]
        for part, changes in zip(parts, results, strict=True):
            truth = np.flatnonzero(np.diff(pd.factorize(part["truth"])[0])) + 1
            found += sum(near(changes, place, 2) for place in truth)
            extra += sum(not near(truth, place, 2) for place in changes)
    return found, extra


def tumours(folder):
    for name in ("p2-20_1", "p2-9_2"):
        bins = pd.read_csv(folder / f"{name}.cnr.gz", sep="\t")
        parts = bins[~bins["chromosome"].isin(["chrX", "chrY"])].groupby("chromosome")["log2"]
        yield [part.to_numpy() for _, part in parts if len(part) >= 300]


def added_events(folder, method):
    """Return the events found of each kind, then the changes and seconds with nothing added."""
    found, changes, seconds = dict.fromkeys(EVENTS, 0), 0, 0.0
    for chromosomes in tumours(folder):
        plain, spent = method(chromosomes)
        changes, seconds = changes + sum(map(len, plain)), seconds + spent
        for name, (length, height, error) in EVENTS.items():
            altered, starts = (
                [x.copy() for x in chromosomes],
                [int(0.6 * len(x)) for x in chromosomes],
            )
            for values, start in zip(altered, starts, strict=True):
                values[start : start + length if length else None] += height
            for places, start in zip(method(altered)[0], starts, strict=True):
                found[name] += near(places, start, error) and near(places, start + length, error)
    return *found.values(), changes, seconds


def spliced(folder, method, purity, runs=40):
    """Return the mean F1 score."""
    probes = pd.read_csv(folder / "acnr_h1395.csv.gz", dtype={"region": str})
    regions = [
        (sum(map(int, name)), np.log2(part.clip(lower=0.01).to_numpy() / 2))
        for name, part in probes[probes["purity"] == purity].groupby("region")["cn"]
    ]
    rng, scores = np.random.default_rng(0), []
    for _ in range(runs):
        parts, last = [], None
        while len(parts) < 11:
            copies, values = regions[rng.integers(len(regions))]
            if copies != last:
                size = rng.integers(20, 1001)
                start, last = rng.integers(len(values) - size), copies
                parts.append(values[start : start + size])
        truth = np.cumsum(list(map(len, parts)))[:-1]
        changes = method([np.concatenate(parts)])[0][0]
        scores.append(2 * sum(near(changes, at, 10) for at in truth) / (len(changes) + len(truth)))
    return float(np.mean(scores))


def main():
    if "RANDCORE_DATA" not in os.environ:
        print("Set RANDCORE_DATA to the folder of public data to score copy-number tracks.")
        return
    folder = Path(os.environ["RANDCORE_DATA"]) / "tracks"
    methods = {
        "a sample's track": together,
        "the same, `sensitivity=1.2`": partial(together, sensitivity=1.2),
        "each chromosome alone": apart,
    }
    probe = ["Rscript", "-e", "library(DNAcopy)"]
    if (
        shutil.which("Rscript")
        and not subprocess.run(probe, capture_output=True, check=False).returncode
    ):
        methods["CBS"] = with_cbs
    header = [
        "method",
        "Coriell, of 19",
        "extra",
        *EVENTS,
        "nothing added",
        "seconds",
        "F1, 100%",
        "50%",
    ]
    rows = (
        (
            name,
            *coriell(folder, how),
            *added_events(folder, how),
            *(spliced(folder, how, p) for p in (1, 0.5)),
        )
        for name, how in methods.items()
    )
    print_table("Real copy-number tracks; added events are of 42", header, rows)
