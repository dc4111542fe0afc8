"""`differential_expression` against edgeR and DESeq2, on the real counts in RANDCORE_DATA.

It needs R with both packages. Their calls are kept in the folder that RANDCORE_CACHE names, if any.
"""

import os
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import randcore as rc
from benchmarks.harness import peak_megabytes, print_table, race

# Each table of counts that is named on the command line has its design beside it.
PEERS = """
suppressMessages(library(edgeR))
for (path in commandArgs(TRUE)) {
  counts <- as.matrix(read.delim(path, row.names = 1))
  samples <- read.delim(paste0(path, ".design"), row.names = 1, colClasses = "factor")
  seconds <- system.time({
    design <- model.matrix(~ ., samples)
    genes <- estimateDisp(calcNormFactors(DGEList(counts)), design)
    edger <- p.adjust(glmQLFTest(glmQLFit(genes, design), ncol(design))$table$PValue, "BH")
  })
  found <- data.frame(edger, seconds = seconds[[1]] + seconds[[2]])
  if (!grepl("split", path)) {
    model <- DESeq2::DESeqDataSetFromMatrix(counts, samples, reformulate(names(samples)))
    found$deseq2 <- DESeq2::results(DESeq2::DESeq(model, quiet = TRUE), alpha = 0.05)$padj
  }
  write.table(found, paste0(path, ".found"), sep = "\\t")
}
"""


def read(name):
    return pd.read_csv(
        Path(os.environ["RANDCORE_DATA"], "counts", f"{name}.tsv.gz"), sep="\t", index_col=0
    )


def experiment(counts, **design):
    return counts[counts.sum(axis=1) >= 10], pd.DataFrame(design, counts.columns)


def comparisons():
    yeast = read("yeast_snf2")
    first = [f"{strain}_rep0{n}" for strain in ("WT", "Snf2") for n in (1, 2, 3)]
    return {
        "pasilla": experiment(read("pasilla"), condition=list("aaaabbb")),
        "airway": experiment(read("airway"), donor=list("ppqqrrss"), condition=list("ab" * 4)),
        "yeast": experiment(yeast[first], condition=list("aaabbb")),
        "pasilla, by library type": experiment(
            read("pasilla"), kind=list("ssppspp"), condition=list("aaaabbb")
        ),
        "airway, unpaired": experiment(read("airway"), condition=list("ab" * 4)),
        "yeast, 2 against 2": experiment(yeast.iloc[:, [-1, -2, 20, 21]], condition=list("aabb")),
        "yeast, 12 against 12": experiment(
            yeast.iloc[:, np.r_[60:72, 25:37]], condition=["a"] * 12 + ["b"] * 12
        ),
    }


def null_splits(count=100):
    wild, rng = read("yeast_snf2").filter(like="WT"), np.random.default_rng(1)
    picks = [rng.choice(wild.columns, 6, replace=False) for _ in range(count)]
    return {
        f"split{n}": experiment(wild[pick], condition=list("aaabbb"))
        for n, pick in enumerate(picks)
    }


def peers(experiments, folder):
    """Return the peers' q-values and edgeR's CPU seconds, for each experiment."""
    missing = [name for name in experiments if not (folder / f"{name}.found").exists()]
    for name in missing:
        for table, suffix in zip(experiments[name], ("", ".design"), strict=True):
            table.to_csv(folder / f"{name}{suffix}", sep="\t", index_label="name")
    if missing:
        (folder / "peers.R").write_text(PEERS)
        subprocess.run(["Rscript", "peers.R", *missing], cwd=folder, check=True)
    return {name: pd.read_csv(folder / f"{name}.found", sep="\t") for name in experiments}


def agreement_rows(folder):
    experiments = comparisons()
    for name, found in peers(experiments, folder).items():
        ours = partial(rc.differential_expression, *experiments[name], workers=1)
        called = ours().q_value < 0.05
        edger, deseq2 = (found[peer].to_numpy() < 0.05 for peer in ("edger", "deseq2"))
        shares = called[edger & deseq2].mean(), (~edger & ~deseq2)[called].mean()
        own, theirs = race({"": ours}, clock=time.process_time)[""], found.seconds.iloc[0]
        calls = (int(each.sum()) for each in (called, edger, deseq2))
        yield (
            name,
            *calls,
            *(f"{share:.1%}" for share in shares),
            own * 1e3,
            theirs * 1e3,
            theirs / own,
        )


def null_row(folder):
    splits = null_splits()
    ours = [(rc.differential_expression(*split).q_value < 0.05).sum() for split in splits.values()]
    edger = [(found.edger < 0.05).sum() for found in peers(splits, folder).values()]
    return [int(total(calls)) for total in (np.count_nonzero, sum) for calls in (ours, edger)]


def main():
    if "RANDCORE_DATA" not in os.environ:
        print("Set RANDCORE_DATA to the folder of public data sets to score real counts.")
        return
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(os.environ.get("RANDCORE_CACHE", temporary))
        header = [
            "data",
            "calls",
            "edgeR",
            "DESeq2",
            "of both",
            "by neither",
            "ms",
            "edgeR, ms",
            "ratio",
        ]
        print_table("Genes with q < 0.05", header, agreement_rows(folder))
        header = ["splits with a call", "edgeR", "calls in all", "edgeR"]
        print_table("100 splits of wild-type yeast, 3 against 3", header, [null_row(folder)])
    data = (
        "import numpy as np, randcore as rc\n"
        "x = np.random.default_rng(1).negative_binomial(9, 0.1, (10**6, 12))\n"
        "design = {'donor': list('pqrstu') * 2, 'condition': list('a' * 6 + 'b' * 6)}"
    )
    test = "rc.differential_expression(x, design)"
    row = peak_megabytes(data), peak_megabytes(f"{data}\n{test}")
    print_table("Peak memory, a million genes in 6 pairs", ["data, MB", "with the test, MB"], [row])
