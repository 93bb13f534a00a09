"""Threads start only on long tables, which no other test of the whole report has."""

from commands import customers

import explainer


def test_threads_change_nothing_in_a_report(monkeypatch):
    rows = customers(900)
    alone = explainer.explain(rows, target="outcome").to_dict()
    monkeypatch.setattr("explainer.threads.thread_count", lambda most: 3)
    monkeypatch.setattr("explainer.threads.LONG_COLUMN", 0)
    monkeypatch.setattr("explainer.read.tables.inference.LONG_COLUMN", 0)
    assert explainer.explain(rows, target="outcome").to_dict() == alone
