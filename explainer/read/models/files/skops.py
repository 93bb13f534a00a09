"""Reads a .skops archive, a JSON schema beside .npy files, into the same records as a pickle."""

import json
import re
from io import BytesIO
from typing import Any
from zipfile import ZipFile

import numpy as np

from explainer.read.models.files.arrays import array_of
from explainer.read.models.files.records import Name, Record

SCHEMA = "schema.json"
_NUMBER = re.compile(r"(u?int|float)\d*|bool_?")


def read_skops(archive: ZipFile) -> Any:
    return _Reader(archive).value(json.loads(archive.read(SCHEMA)))


class _Reader:
    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self.records: dict[int, Record] = {}  # so that an object saved twice is still one object
        self.arrays: dict[str, Any] = {}

    def value(self, node: dict[str, Any]) -> Any:
        path, content = node["__module__"] + "." + node["__class__"], node.get("content")
        match node["__loader__"]:
            case "JsonNode":
                return json.loads(node["content"])
            case "ListNode" | "SetNode":
                return [self.value(item) for item in node["content"]]
            case "TupleNode":
                return tuple(self.value(item) for item in node["content"])
            case "DictNode":
                return self.mapping(node)
            case "SliceNode":
                return slice(*(node["content"][part] for part in ("start", "stop", "step")))
            case "FunctionNode" if content:
                return Name(content["module_path"] + "." + content["function"])
            case "FunctionNode" | "TypeNode":
                return Name(path)
            case "DTypeNode":
                return self.value(node["content"]).dtype
            case "NdArrayNode":
                return self.array(node)
            case "ObjectNode" | "TreeNode" if content:
                record = Record(path, state=self.value(content))
                return self.records.setdefault(node.get("__id__", id(node)), record)
        return Record(path)

    def mapping(self, node: dict[str, Any]) -> dict[Any, Any]:
        """JSON makes each key text, such as the 0 and 1 of `class_weight`."""
        kinds = (each["__class__"] for each in node["key_types"]["content"])
        return {
            json.loads(key) if _NUMBER.fullmatch(kind) else key: self.value(item)
            for (key, item), kind in zip(node["content"].items(), kinds, strict=True)
        }

    def array(self, node: dict[str, Any]) -> Any:
        if node["type"] == "json":
            items = [self.value(item) for item in node["content"]]
            return array_of(items, object, (len(items),))
        if node["file"] not in self.arrays:
            self.arrays[node["file"]] = _npy(self.archive.read(node["file"]))
        array = self.arrays[node["file"]]
        return array if array.ndim else array[()]


def _npy(data: bytes) -> Any:
    """numpy.load would allocate whatever size the header claims."""
    stream = BytesIO(data)
    npy = np.lib.format
    first = npy.read_magic(stream) == (1, 0)
    read_header = npy.read_array_header_1_0 if first else npy.read_array_header_2_0
    shape, fortran, dtype = read_header(stream)
    return array_of(stream.read(), dtype, shape, fortran)
