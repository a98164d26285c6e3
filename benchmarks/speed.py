"""The product's speed beside its peers', in one run, as Markdown tables.

    EIGENFACES_DATA=DIR scripts/benchmark speed                   every row
    EIGENFACES_DATA=DIR scripts/benchmark speed --skip fit        all but the slowest
    EIGENFACES_DATA=DIR scripts/benchmark speed eigen photos      these rows

DIR holds orl and lfw, and yale-b for the fit rows. Load comes from wrk on loopback, on the same cores as the
server, going round pictures that no model trained on. Every server has one worker unless the row says
otherwise, and its access log off. Answers are checked before they are timed.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import batches, budgets, throughput
from harness.bench import Bench
from harness.table import print_heading, print_machine

TABLES = [
    (
        "Requests a second",
        throughput.COLUMNS,
        [throughput.eigen, throughput.default, throughput.photos, throughput.face_space, throughput.workers],
    ),
    (
        "Time and memory",
        budgets.COLUMNS,
        [budgets.training, budgets.start, budgets.latency, budgets.mixed, budgets.commands],
    ),
    ("Batches", batches.COLUMNS, [batches.batch]),
]
ROWS = [row.__name__ for _, _, rows in TABLES for row in rows] + ["fit"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of: {', '.join(ROWS)}")
    parser.add_argument(
        "--skip", nargs="+", default=[], metavar="ROW", choices=ROWS, help="rows to leave out"
    )
    parser.add_argument(
        "--seconds", type=int, default=Bench.seconds, help="length of each load (default: %(default)s)"
    )
    parser.add_argument(
        "--batch", type=int, default=Bench.batch, help="photos in a batch (default: %(default)s)"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(unknown)}. Choose from {', '.join(ROWS)}")
    if arguments.seconds < 1 or arguments.batch < 2:
        parser.error("--seconds must be at least 1, and --batch at least 2")
    chosen = set(arguments.rows or ROWS) - set(arguments.skip)

    print_machine()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), arguments.seconds, arguments.batch)
        for title, columns, rows in TABLES:
            if wanted := [row for row in rows if row.__name__ in chosen]:
                print_heading(title, *columns)
                for row in wanted:
                    row(bench)
    if "fit" in chosen:
        print("\nThe target for fitting is 2× at every shape, keeping 99.99% of the variance.\n", flush=True)
        sys.exit(subprocess.call([sys.executable, Path(__file__).with_name("fit.py")]))


if __name__ == "__main__":
    main()
