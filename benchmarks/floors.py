"""The part of each job that our libraries leave no way round, beside the whole job's peer."""

from pathlib import Path
from unittest.mock import patch

import numpy as np
import peers
from fitting import flights
from inputs import banded, folder_with, generated, wine
from measuring import Cost, call, medians, print_table, script
from sklearn.tree import DecisionTreeClassifier

import explainer
from explainer.documents import pdf
from explainer.documents.html_to_pdf import set_pages
from explainer.fit.cart.splitter import Splitter
from explainer.fit.settings import Settings
from explainer.read.tables.inference import infer_rows
from explainer.read.tables.read_table import read_table

DEPTH = 5


def as_the_command(code):
    """A process that is set up, and ends, as `explain` does."""
    start = "import gc, os; gc.disable(); os.environ['OPENBLAS_NUM_THREADS'] = '1'"
    return script(f"{start}\n{code}\nos._exit(0)")


LIBRARIES = as_the_command("import click, jinja2, numpy, pygraphviz, uharfbuzz")
WEASYPRINT = as_the_command("""
from explainer.documents.html_to_pdf import set_pages
set_pages(open("pages.html", encoding="utf-8").read())
""")
PYARROW = as_the_command("""
import click, jinja2, pyarrow.compute, pyarrow.csv, pygraphviz, uharfbuzz
pyarrow.csv.read_csv("table.csv")
""")
CSV_AS_NUMBERS = as_the_command("""
from explainer.read.tables.inference import infer_rows
from explainer.read.tables.read_table import read_table
infer_rows(read_table("table.csv"), target="outcome")
""")


def printed_html(report):
    """What WeasyPrint is given."""
    with patch.object(pdf, "typeset", wraps=pdf.typeset) as typeset:
        report.pdf()
    return typeset.call_args.args[0]


def rows_against(peer, name, goal, parts_by_name):
    """Each floor is the sum of its parts."""
    costs = medians([*(job for parts in parts_by_name.values() for job in parts), peer], budget=8)
    theirs = costs[peer].seconds
    for floor, parts in parts_by_name.items():
        ours = sum(costs[part].seconds for part in parts)
        yield floor, name, Cost(ours), Cost(theirs), f"{ours / theirs:.2f}", goal


def small_reports():
    with folder_with(wine()[1], max_depth=3):
        html = printed_html(explainer.explain("model.pkl", data="table.csv"))
        Path("pages.html").write_text(html, "utf-8")
        floors = {"HTML: importing the libraries": [LIBRARIES]}
        yield from rows_against(peers.graphviz("pdf"), "`export_graphviz`", 0.25, floors)
        floors = {"PDF: WeasyPrint on the finished pages": [WEASYPRINT]}
        yield from rows_against(peers.dtreeviz("model.pkl"), "dtreeviz", 0.35, floors)


def long_csv():
    """WeasyPrint's import is left out, since a second process does that meanwhile."""
    with folder_with(generated(1_000_000, 20), max_depth=4):
        typeset = call(set_pages, printed_html(explainer.explain("table.csv", target="outcome")))
        floors = {
            "CSV to PDF: pyarrow's own reading, and typesetting": [PYARROW, typeset],
            "CSV to PDF: our reading, and typesetting": [CSV_AS_NUMBERS, typeset],
        }
        yield from rows_against(peers.read_csv, "`read_csv`", 3, floors)


def ranked(x, y):
    rows, _ = infer_rows(read_table((x, y)), target=None, task="classification")
    return Splitter(rows, Settings(), map)


def counted(splitter, rows):
    """What numpy must do at each level: gather each column's codes, and count them."""
    for codes in [*splitter.ranks.bins, *splitter.categories.values()] * DEPTH:
        np.add.at(np.zeros(int(codes.max()) + 1), codes.take(rows).astype(np.intp), 1.0)


def long_fit():
    x, coded, number = flights(300_000)
    y = banded(number, 2)
    parts = [call(ranked, x, y), call(counted, ranked(x, y), np.arange(len(y)))]
    theirs = call(DecisionTreeClassifier(max_depth=DEPTH, random_state=0).fit, coded, y)
    floors = {"300,000 flights: ranking the columns, and counting each once a level": parts}
    yield from rows_against(theirs, "scikit-learn", 1 / 8, floors)


def main():
    rows = (each for jobs in (small_reports, long_csv, long_fit) for each in jobs())
    print_table(("Part", "Against", "Ours", "Theirs", "Ratio", "The whole's goal"), rows, labels=2)


if __name__ == "__main__":
    main()
