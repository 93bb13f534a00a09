"""What the user gave, before any of it is read."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeGuard

from explainer.config import Config
from explainer.fit.settings import Settings
from explainer.read.models.read_model import as_steps, is_model_file

TABLE_SUFFIXES = {".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet"}
MODEL_SUFFIXES = {".pkl", ".pickle", ".joblib", ".skops", ".json"}


@dataclass(frozen=True)
class Inputs:
    source: Any
    data: Any = None
    test: Any = None
    target: str | None = None
    sheet: str | int | None = None
    challengers: tuple[Any, ...] = ()
    compare: Any = None  # the one of them that serves as the report's equation
    fits_equation: bool = True  # where none is given
    threshold: float | None = None
    by: tuple[str, ...] = ()
    preprocess: Any = None
    feature_names: Sequence[str] | None = None
    trust: bool = False
    settings: Settings = field(default_factory=Settings)
    ignore: Sequence[str] = ()
    config: Config = field(default_factory=Config)
    progress: Callable[[float], None] = lambda share: None
    summarises_rows: bool = True  # which takes time, and which only `why` and `check` need

    @property
    def given(self) -> tuple[Any, ...]:
        """Every model and table."""
        return self.source, self.data, self.test, *self.challengers, *as_steps(self.preprocess)

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple(Path(each).absolute() for each in self.given if is_path(each))


def is_path(value: object) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(value, str | os.PathLike)


def is_table(source: Any, target: str | None) -> bool:
    if not is_path(source):
        is_pair = isinstance(source, tuple) and len(source) == 2 and hasattr(source[0], "shape")
        was_read = type(source).__module__.startswith("explainer.read.tables.")
        return is_pair or was_read or hasattr(source, "shape")
    # A file that is neither is taken for what the call implies, so that its error fits.
    path = Path(source)
    if path.suffix.lower() in TABLE_SUFFIXES:
        return not (path.is_file() and is_model_file(path))
    is_model_name = path.suffix.lower() in MODEL_SUFFIXES
    return target is not None and not is_model_name and not is_model_file(path)
