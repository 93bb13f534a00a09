"""Whole processes on large tables, beside pandas and scikit-learn.

python benchmarks/scoring.py [ROWS] [COLUMNS]
"""

import sys

import peers
from inputs import fitted, folder_with, generated, public, save_model, scratch_folder
from measuring import Goal, command, print_goals, print_table


def main(rows=1_000_000, columns=20):
    print(f"{rows:,} generated rows of {columns} numbers and an outcome.\n")
    report = command("report table.csv --target outcome -o ours.pdf")
    predict = command("predict model.pkl table.csv -o ours.csv")
    goals = [
        Goal("CSV to PDF, with our own tree", report, "`pandas.read_csv`", peers.read_csv, 3),
        Goal("`explain predict`", predict, "pandas and scikit-learn", peers.scoring("csv"), 1.5),
    ]
    with folder_with(generated(rows, columns), max_depth=4):
        print_goals(goals, budget=8)
    print(f"{rows:,} flights drawn with replacement, with their text, dates and blanks.\n")
    with scratch_folder():
        drawn_flights(rows).to_csv("table.csv", index=False)
        print_goals(goals[:1], budget=8)
    print_table(("`explain predict` on Parquet", "Ours"), parquet_costs(rows, columns // 2))


def drawn_flights(rows):
    table = public("nycflights13", "flights").sample(rows, replace=True, random_state=0)
    return table.assign(outcome=table.pop("arr_delay") > 15)


def parquet_costs(rows, columns):
    """Memory must not grow with the rows, even where they are all in one row group."""
    for count in (rows, 5 * rows):
        table = generated(count, columns, categories=20)
        with scratch_folder():
            save_model(fitted(table, max_depth=4), "model.pkl")
            table.to_parquet("table.parquet", row_group_size=count)
            cost = command("predict model.pkl table.parquet -o ours.csv")()
        yield f"{count:,} rows of {columns} numbers and two texts", cost


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
