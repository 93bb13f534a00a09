"""The folder that Spark saves a model in: its stages, with their parameters and their data."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from explainer.limits import MAX_MODEL_BYTES, MAX_NESTING, MAX_NODES, MAX_STEPS
from explainer.read.models.files.records import Refusal
from explainer.read.models.sklearn.nodes import check_limit

MAX_METADATA_BYTES = 2**24
_SEARCHES = ("CrossValidatorModel", "TrainValidationSplitModel")


class SparkStage(NamedTuple):
    folder: Path
    metadata: dict[str, Any]

    @classmethod
    def of(cls, folder: Path) -> "SparkStage":
        [file] = (folder / "metadata").glob("part-*")
        check_limit(file.stat().st_size, MAX_METADATA_BYTES, "bytes of metadata")
        return cls(folder, json.loads(file.read_bytes()))

    @property
    def kind(self) -> str:
        """Spark's own classes go by their short names, so that no other is taken for one."""
        path = str(self.metadata["class"])
        is_own = path.startswith(("org.apache.spark.ml.", "pyspark.ml."))
        return path.rpartition(".")[2] if is_own else path

    def get(self, parameter: str) -> Any:
        default = self.metadata.get("defaultParamMap", {}).get(parameter)
        return self.metadata["paramMap"].get(parameter, default)

    def columns(self) -> list[tuple[str, str]]:
        """Each column that it reads, with the one that it makes of it."""
        if inputs := self.get("inputCols"):
            return list(zip(inputs, self.get("outputCols"), strict=True))
        return [(self.get("inputCol"), self.get("outputCol"))]

    def data(self) -> list[dict[str, Any]]:
        from pyarrow import parquet

        rows: list[dict[str, Any]] = []
        for path in sorted((self.folder / "data").glob("part-*")):
            with parquet.ParquetFile(path, page_checksum_verification=True) as file:
                about = file.metadata
                size = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
                check_limit(len(rows) + about.num_rows, MAX_NODES, "nodes")
                check_limit(size, MAX_MODEL_BYTES, "bytes of data")
                rows += file.read(use_threads=False).to_pylist()
        return rows


def is_spark_folder(path: Path) -> bool:
    """By any one of its parts, so that a folder that lacks another is called damaged."""
    return any((path / part).is_dir() for part in ("metadata", "stages")) or any(
        path.glob("data/part-*.parquet")
    )


def stages_in(folder: Path) -> list[SparkStage]:
    stages = []
    for stage in _flattened(folder, depth=0):
        stages.append(stage)
        check_limit(len(stages), MAX_STEPS, "stages")
    return stages


def _flattened(folder: Path, depth: int) -> Iterator[SparkStage]:
    check_limit(depth, MAX_NESTING, "levels of pipelines")
    stage = SparkStage.of(folder)
    if stage.kind in _SEARCHES:
        yield from _flattened(folder / "bestModel", depth + 1)
    elif stage.kind == "PipelineModel":
        identities = stage.get("stageUids")
        check_limit(len(identities), MAX_STEPS, "stages")
        digits = len(str(len(identities)))
        # Looked up among the folders that are there, so that no name leads outside.
        found = {path.name: path for path in folder.glob("stages/*")}
        for position, identity in enumerate(identities):
            yield from _flattened(found[f"{position:0{digits}}_{identity}"], depth + 1)
    elif stage.kind == "Pipeline":
        raise Refusal("is a Spark Pipeline that has not been fitted. Save what its fit() returns.")
    else:
        yield stage
