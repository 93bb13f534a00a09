"""Saves a workbook, and gives what is read from a table as plain values."""

import numpy as np
import openpyxl

from explainer.model.schema import Kind
from explainer.read.tables.inference import infer_rows
from explainer.read.tables.read_table import read_table


def contents(source, **options):
    rows, _ = infer_rows(read_table(source, **options), target=None)
    pairs = zip(rows.schema.columns, rows.values, strict=True)
    return {column.name: [decoded(column, value) for value in values] for column, values in pairs}


def decoded(column, value):
    if np.isnan(value):
        return None
    if column.kind is Kind.DATE:
        return str(np.datetime64(int(value), "s")).removesuffix("T00:00:00")
    return column.categories[int(value)] if column.kind is Kind.CATEGORY else value


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path
