"""What a deck and a document share as files: their parts, properties and bytes."""

import io
from base64 import b64decode
from collections.abc import Collection
from datetime import datetime, time
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from explainer.documents.pages import Pages
from explainer.words.wording import one_line

LONGEST_PROPERTY = 255


def keep_only(relationships: Any, kinds: Collection[str]) -> None:
    """A part that nothing points to any more is not saved."""
    for key, relationship in list(relationships.items()):
        if relationship.reltype.rpartition("/")[2] not in kinds:
            relationships.pop(key)


def remove(element: Any, path: str) -> None:
    for found in element.xpath(path):
        found.getparent().remove(found)


def as_bytes(file: Any, pages: Pages) -> bytes:
    """With no trace of the clock, so that the same report gives the same bytes."""
    properties = file.core_properties
    properties.title = pages.title[:LONGEST_PROPERTY]
    properties.author = properties.last_modified_by = one_line(pages.wording.config.author or "")
    properties.created = properties.modified = datetime.combine(pages.today, time())
    saved, repacked = io.BytesIO(), io.BytesIO()
    file.save(saved)
    with ZipFile(saved) as source, ZipFile(repacked, "w") as target:
        for name in source.namelist():
            target.writestr(ZipInfo(name), source.read(name), ZIP_DEFLATED)
    return repacked.getvalue()


def logo_png(pages: Pages) -> io.BytesIO | None:
    if pages.logo is None:
        return None
    return io.BytesIO(b64decode(pages.logo.partition(",")[2]))
