"""Whole processes on a large generated CSV, beside pandas and scikit-learn.

python benchmarks/scoring.py [ROWS] [COLUMNS]
"""

import sys

import peers
from inputs import folder_with, generated
from measuring import Goal, command, print_goals


def main(rows=1_000_000, columns=20):
    print(f"{rows:,} generated rows of {columns} numbers and an outcome.\n")
    report = command("report table.csv --target outcome -o ours.pdf")
    predict = command("predict model.pkl table.csv -o ours.csv")
    goals = [
        Goal("CSV to PDF, with our own tree", report, "`pandas.read_csv`", peers.read_csv, 4),
        Goal("`explain predict`", predict, "pandas and scikit-learn", peers.scoring("csv"), 1.5),
    ]
    with folder_with(generated(rows, columns), max_depth=4):
        print_goals(goals, budget=8)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
