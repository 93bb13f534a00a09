"""Every command and Python call, on a small and a large input, beside its peer where it has one.

The peers do less: `export_graphviz` draws the tree and writes no report, and scikit-learn's fit
neither chooses a size nor measures anything.
"""

import sqlite3
from contextlib import closing

import graphviz
import peers
from inputs import folder_with, generated, pair, save_model, save_table, wine
from measuring import call, command, medians, print_table
from pptx import Presentation
from sklearn.ensemble import RandomForestClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, export_graphviz, export_text

from explainer import TreeClassifier, TreeRegressor, explain
from explainer.app import formats

NO_PEER = ("", None)
OPTIONS = ("--test now.csv", "--threshold 0.3", "--by amount", "--compare forest.pkl")


def add_files(table):
    """What the commands read besides table.csv and model.pkl."""
    table.to_excel("table.xlsx", index=False)
    table.to_parquet("table.parquet", index=False)
    save_table(table.sample(frac=0.5, random_state=0), "now.csv")
    forest = RandomForestClassifier(20, max_depth=6, random_state=0)
    save_model(forest.fit(*pair(table.head(5_000))), "forest.pkl")
    Presentation().save("theme.pptx")
    with closing(sqlite3.connect("table.sqlite")) as database:
        table.to_sql("cases", database, index=False)
    (X, y), scaler = pair(table), StandardScaler().set_output(transform="pandas")
    save_model(DecisionTreeClassifier(max_depth=3).fit(scaler.fit_transform(X), y), "scaled.pkl")
    save_model(scaler, "scaler.pkl")


def commands():
    """Each gives a label, our job, the peer's name and the peer's job."""
    rows = "model.pkl --data table.csv"
    drawn = {s: ("`export_graphviz`", peers.graphviz(s[1:])) for s in formats.DIAGRAMS}
    reported = {".pdf": drawn[".pdf"], ".html": drawn[".svg"]}
    listed = {"text": ("`export_text`", peers.export_text)}
    lines = {
        **{f"report {rows} -o r{s}": reported.get(s, NO_PEER) for s in formats.REPORTS},
        **{f"report {rows} {option} -o r.html": NO_PEER for option in OPTIONS},
        f"report {rows} --theme theme.pptx -o r.pptx": NO_PEER,
        **{f"report table{s} --target outcome": NO_PEER for s in (".csv", ".xlsx", ".parquet")},
        f"init {rows} -o c.toml": NO_PEER,
        **{f"check {rows} --now now.csv -o c{s}": NO_PEER for s in formats.REPORTS},
        "report model.pkl --db table.sqlite --data cases -o r.html": NO_PEER,
        "report scaled.pkl --preprocess scaler.pkl --data table.csv -o r.html": NO_PEER,
        "report scaled.pkl --data table.csv -o r.html": NO_PEER,
        f"report {rows} --lang ko -o r.html": NO_PEER,
        **{f"rules model.pkl --format {f}": listed.get(f, NO_PEER) for f in formats.RULE_FORMATS},
        "rules model.pkl --format sql --dialect postgres": NO_PEER,
        **{f"diagram model.pkl -o d{s}": peer for s, peer in drawn.items()},
        "fit table.csv --target outcome -o f.pkl": ("scikit-learn, 12 leaves", peers.fit),
        f"why {rows} --row 1": ("`decision_path`", peers.decision_path),
        **{f"why {rows} --row 1 -o w{s}": NO_PEER for s in formats.CASES},
        **{
            f"predict model.pkl table.csv -o p{s}": ("pandas", peers.scoring(s[1:]))
            for s in formats.LISTS
        },
        "predict model.pkl table.parquet -o p.csv": NO_PEER,
        "predict model.pkl table.csv --top 100 --value amount -o p.csv": NO_PEER,
    }
    return [(line, command(line), *peer) for line, peer in lines.items()]


def calls(model, table):
    """A report keeps what it has worked out, so each output is timed on a new one."""
    (X, y), names = pair(table), model.feature_names_in_
    report, leaves = explain(model, data=table), model.get_n_leaves()
    ours = TreeClassifier(max_leaves=leaves).fit(X, y)
    theirs = DecisionTreeClassifier(max_leaf_nodes=leaves).fit(X, y)
    live = {"explain": explain, "model": model, "table": table, "report": report}
    amounts = X["amount"]
    regressor = TreeRegressor(max_leaves=leaves).fit(X, amounts)
    their_regressor = DecisionTreeRegressor(max_leaf_nodes=leaves).fit(X, amounts)
    live |= {"tree": ours, "regressor": regressor, "X": X, "y": y, "amounts": amounts}
    svg = call(lambda: graphviz.Source(export_graphviz(model, feature_names=names)).pipe("svg"))
    text = call(lambda: export_text(model, feature_names=names, max_depth=model.get_depth()))
    lines = {
        "explain(model, data=table)": NO_PEER,
        'explain(table, target="outcome")': NO_PEER,
        **{f'explain(model, data=table).save("r{s}")': NO_PEER for s in formats.REPORTS},
        "explain(model).text()": ("`export_text`", text),
        'explain(model).text("sql", "postgres")': NO_PEER,
        **{f"explain(model).{name}": NO_PEER for name in ("rules", "groups", "importance")},
        "explain(model, data=table).warnings": NO_PEER,
        **{f"explain(model).{name}()": NO_PEER for name in ("to_dict", "html", "pdf", "email")},
        'explain(table, target="outcome").save_model("f.json")': NO_PEER,
        "report.check(table).to_dict()": NO_PEER,
        'report.check(table).save("c.html")': NO_PEER,
        "report.why(X.iloc[0]).contributions": NO_PEER,
        'report.why(X.iloc[0]).save("w.html")': NO_PEER,
        'explain(model).save_diagram("d.svg")': ("`export_graphviz`", svg),
        "str(report.why(X.iloc[0]))": ("`decision_path`", call(model.decision_path, X.head(1))),
        'report.predict(table, "p.csv")': ("`to_csv` alone", call(table.to_csv, "peer.csv")),
        'report.predict(table, "p.csv", top=100, value="amount")': NO_PEER,
        "regressor.fit(X, amounts)": ("scikit-learn", call(their_regressor.fit, X, amounts)),
        "regressor.predict(X)": ("scikit-learn", call(their_regressor.predict, X)),
        "tree.fit(X, y)": ("scikit-learn", call(theirs.fit, X, y)),
        "tree.predict(X)": ("scikit-learn", call(theirs.predict, X)),
        "tree.apply(X)": ("scikit-learn", call(theirs.apply, X)),
        "tree.score(X, y)": ("scikit-learn", call(theirs.score, X, y)),
        "tree.predict_proba(X)": ("scikit-learn", call(theirs.predict_proba, X)),
    }
    return [(line, call(eval, line, live), *peer) for line, peer in lines.items()]


def measured(entries, budget):
    costs = medians([job for entry in entries for job in entry[1::2] if job], budget)
    return [(costs[ours], costs.get(theirs, "")) for _, ours, _, theirs in entries]


def print_sizes(heading, entries, small, large):
    rows = (
        (f"`{label}`", peer, *on_small, *on_large)
        for (label, _, peer, _), on_small, on_large in zip(entries, small, large, strict=True)
    )
    print_table((heading, "Peer", "Small", "Peer's", "Large", "Peer's"), rows, labels=2)


def main():
    name, train, _ = wine()
    sizes = [
        ("Small", name, train, {"max_depth": 3}),
        ("Large", "generated", generated(50_000, 10), {"max_leaf_nodes": 500}),
    ]
    as_commands, as_calls = [], []
    for size, source, table, limits in sizes:
        table = table.rename(columns={table.columns[0]: "amount"})
        with folder_with(table, **limits) as model:
            add_files(table)
            shape = f"{len(table):,} rows, {model.n_features_in_} columns"
            print(f"{size}: {source}, {shape}, {model.get_n_leaves()} leaves.\n", flush=True)
            python = calls(model, table)
            as_commands.append(measured(commands(), budget=0.6))
            as_calls.append(measured(python, budget=0.2))
    print_sizes("`explain ...`", commands(), *as_commands)
    print_sizes("Python, once imported", python, *as_calls)


if __name__ == "__main__":
    main()
