"""`RStream` beside R itself, which runs as a second process and times its own calls."""

import shutil
import subprocess
from functools import cache, partial

import numpy as np

import randcore as rc
from benchmarks.surface.case import OURS, PLAIN, Cases, SelfTimed
from randcore.reference import random as plain

cases = Cases()

# Each is valid in both languages, once `r.` stands before it.
CALLS = [
    "runif(n)",
    "rnorm(n)",
    "rexp(n)",
    "sample(n)",
    "rbinom(n, 10, 0.3)",
    "rbinom(n, 1000, 0.3)",
    "rbinom(n, 1, p)",
    "rpois(n, 4)",
    "rpois(n, 100)",
    "rgamma(n, 2.5)",
    "rgamma(n, 0.4)",
    "rchisq(n, 7)",
    "rbeta(n, 2, 5)",
    "rt(n, 5)",
    "rf(n, 5, 20)",
    "rlnorm(n)",
    "rgeom(n, 0.2)",
    "rnbinom(n, 3, mu=40)",
    "rhyper(n, 500, 700, 400)",
    "rweibull(n, 1.7)",
    "rlogis(n)",
    "rcauchy(n)",
    "rmultinom(n, 50, six)",
    "r2dtable(n, six, six)",
]
VECTORS = {"p": np.arange(1, 100) / 100, "six": np.arange(11, 17)}
# R's processor clock counts milliseconds, so a call is repeated until it has used 30 of them.
SERVER = """
p <- 1:99 / 100; six <- 11:16; input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  turn <- eval(parse(text = sprintf("function(k) for (i in seq_len(k)) %s", line)))
  k <- 1
  while ((seconds <- sum(system.time(turn(k), gcFirst = FALSE)[1:2])) < 0.03) k <- k * 3
  cat(seconds / k, "\\n"); flush(stdout())
}
"""


@cache
def server():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen(["Rscript", "-e", SERVER], text=True, bufsize=1, **pipes)


def seconds_in_r(code):
    print(code, file=server().stdin)
    return float(server().stdout.readline())


def add(call):
    name = call.partition("(")[0]

    @cases.add(f"`RStream.{call}`", 37, 250_007)
    def contenders(n):
        yield OURS, eval(f"lambda: r.{call}", {"r": rc.RStream(7), "n": n, **VECTORS})
        if shutil.which("Rscript"):
            yield "R", SelfTimed(partial(seconds_in_r, call.replace("(n", f"({n}")))
        if name in ("runif", "rnorm", "rexp"):
            twin = getattr(plain.RStream(7), name)
            yield PLAIN, lambda: [twin() for _ in range(n)]


for each in CALLS:
    add(each)
