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


def row(name, parts, against, peer, goal):
    costs = medians([*parts, peer], budget=8)
    ours, theirs = sum(costs[part].seconds for part in parts), costs[peer].seconds
    return name, against, Cost(ours), Cost(theirs), f"{ours / theirs:.2f}", goal


def small_reports():
    with folder_with(wine()[1], max_depth=3):
        html = printed_html(explainer.explain("model.pkl", data="table.csv"))
        Path("pages.html").write_text(html, "utf-8")
        graphviz, dtreeviz = peers.graphviz("pdf"), peers.dtreeviz("model.pkl")
        yield row("HTML: importing its libraries", [LIBRARIES], "`export_graphviz`", graphviz, 0.25)
        yield row("PDF: WeasyPrint on the finished pages", [WEASYPRINT], "dtreeviz", dtreeviz, 0.35)


def long_csv():
    """WeasyPrint's import is left out, since a second process does that meanwhile."""
    with folder_with(generated(1_000_000, 20), max_depth=4):
        html = printed_html(explainer.explain("table.csv", target="outcome"))
        parts = [CSV_AS_NUMBERS, call(set_pages, html)]
        yield row("CSV to PDF: reading and typesetting", parts, "`read_csv`", peers.read_csv, 3)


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
    yield row("300,000 flights: ranking and counting", parts, "scikit-learn", theirs, 1 / 8)


def main():
    rows = (each for jobs in (small_reports, long_csv, long_fit) for each in jobs())
    print_table(("Part", "Against", "Ours", "Theirs", "Ratio", "The whole's goal"), rows, labels=2)


if __name__ == "__main__":
    main()
