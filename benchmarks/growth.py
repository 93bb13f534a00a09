"""Time and peak memory of whole processes, as each dimension of a generated job grows tenfold."""

from inputs import folder_with, generated
from measuring import command, medians, print_table

USUAL = {"rows": 30_000, "columns": 20, "classes": 3, "leaves": 100, "categories": 20}
JOBS = {
    "PDF from a model and rows": command("report model.pkl --data table.csv"),
    "PDF from the table": command("report table.csv --target outcome"),
    "`predict`": command("predict model.pkl table.csv -o ours.csv"),
}


def costs(budget, leaves, **shape):
    with folder_with(generated(**shape), max_leaf_nodes=leaves):
        return medians(JOBS.values(), budget).values()


def growth(cost, usual):
    return f"{cost} (×{cost.seconds / usual.seconds:.1f}, ×{cost.megabytes / usual.megabytes:.1f})"


def rows():
    usual = costs(4, **USUAL)  # measured for longer, since every ratio rests on it
    yield "Usual", *usual
    for name, size in USUAL.items():
        yield f"{10 * size:,} {name}", *map(growth, costs(1, **USUAL | {name: 10 * size}), usual)


def main():
    sizes = ", ".join(f"{size:,} {name}" for name, size in USUAL.items())
    print(f"Usual: {sizes}. In brackets, the time and memory against the usual.\n")
    print_table(("Size", *JOBS), rows())


if __name__ == "__main__":
    main()
