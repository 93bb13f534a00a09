from html import unescape
from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOK = Path(__file__).parents[1] / "examples" / "notebook.ipynb"


def code_cells(notebook):
    return {cell.id: cell for cell in notebook.cells if cell.cell_type == "code"}


def shown(cell):
    """The cell's one output, so a stray print or warning fails too."""
    (output,) = cell.outputs
    return unescape(output.data["text/html"])


def test_the_notebook_stores_no_output():
    assert not any(cell.outputs for cell in code_cells(nbformat.read(NOTEBOOK, 4)).values())


def test_the_notebook_shows_a_report_its_groups_and_a_case(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    client = NotebookClient(nbformat.read(NOTEBOOK, 4), timeout=300)
    cells = code_cells(client.execute(cwd=tmp_path))

    report = shown(cells["report"])
    assert report.startswith("<iframe")  # which keeps its styles from the notebook's page
    assert "<svg" in report and "3,340 loans" in report
    assert shown(cells["groups"]).count("<tr>") == 8
    assert "seniority is" in shown(cells["why"]).lower()
