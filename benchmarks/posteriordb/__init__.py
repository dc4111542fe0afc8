"""`metropolis` on the posteriordb models under RANDCORE_DATA: its accuracy and its speed."""

from benchmarks.harness import print_table
from benchmarks.posteriordb import accuracy, speed
from benchmarks.posteriordb.compiled import LOOPS
from benchmarks.posteriordb.models import collection


def main():
    print_table("Smallest bulk ESS a CPU second", speed.HEADER, map(speed.row, LOOPS))
    print_table("Runs on default settings", accuracy.HEADER, map(accuracy.row, collection().MODELS))
