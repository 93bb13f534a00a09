"""The everyday jobs as whole processes, each beside its peer and the share of its time we allow."""

import peers
from inputs import fitted, folder_with, save_model, save_table, wine
from measuring import Goal, command, print_goals

MEMORY_GOAL = 200  # megabytes


def goals(leaves):
    report = "report {} --data table.csv --test test.csv -o ours.pdf"
    small, large = (command(report.format(name)) for name in ("model.pkl", "unpruned.pkl"))
    html, rules = command("report model.pkl -o ours.html"), command("rules model.pkl")
    unpruned = f"PDF with rows, {leaves} leaves"
    return [
        Goal("HTML from a model file", html, "`export_graphviz`", peers.graphviz("pdf"), 0.25),
        Goal("PDF with rows, depth 3", small, "dtreeviz", peers.dtreeviz("model.pkl"), 0.35),
        Goal(unpruned, large, "dtreeviz", peers.dtreeviz("unpruned.pkl"), 0.05),
        Goal(unpruned, large, "Ours at depth 3", small, 1.5),
        Goal("`explain rules`", rules, "`export_text`", peers.export_text, 0.33),
        Goal("`explain --help`", command("--help"), "`import click`", peers.import_click, 2),
    ]


def main():
    name, train, test = wine()
    print(f"On {name}: {len(train):,} training and {len(test):,} test rows.\n")
    with folder_with(train, max_depth=3):
        unpruned = fitted(train)
        save_model(unpruned, "unpruned.pkl")
        save_table(test, "test.csv")
        print_goals(goals(unpruned.get_n_leaves()), budget=8)
        peak = command("report model.pkl -o ours.pdf")().megabytes
    print(f"A PDF from the model file alone peaks at {peak:.0f} MB. The goal is {MEMORY_GOAL} MB.")


if __name__ == "__main__":
    main()
