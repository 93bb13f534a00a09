"""A text file's encoding. Only Unicode proves itself, so an older one comes with its rivals."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

CLOSE_RIVAL = 0.6  # of the confidence in the likeliest encoding
_OLDER = (
    *(f"cp{number}" for number in (874, 932, 949, 950, *range(1250, 1259))),
    *("gb18030", "euc-jp", "koi8-r", "iso8859-2"),
)
_WORD_ENDS = re.compile(rb'[\0\r\n\t,;"\d.]+')


@dataclass(frozen=True)
class Encoding:
    name: str = "utf-8"
    rivals: tuple[str, ...] = ()  # that fit the file almost as well

    def readings(self, text: str, others: Sequence[str] = _OLDER) -> Iterator[str]:
        """What else the bytes of a text could say."""
        if text.isascii() or self.name.startswith("utf"):
            return
        typed = text.encode(self.name, "replace")
        for other in others:
            reading = typed.decode(other, "replace")
            if reading != text and "\ufffd" not in reading:
                yield reading

    def first_doubt(self, texts: Iterable[object]) -> tuple[str, str] | None:
        """A text, and what a close rival makes of it."""
        for text in map(str, texts) if self.rivals else ():
            if reading := next(self.readings(text, self.rivals), None):
                return text, reading
        return None


def encoding_of(blocks: Iterable[bytes]) -> Encoding | None:
    """None if the bytes are no text."""
    if not (sample := _telling_bytes(blocks)):
        return Encoding()
    import chardet

    best, *others = chardet.detect_all(
        sample,
        ignore_threshold=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
    )
    if not best["encoding"]:
        return None
    close = (each for each in others if each["confidence"] > CLOSE_RIVAL * best["confidence"])
    return Encoding(
        best["encoding"].lower().removesuffix("-sig"),  # pyarrow skips the mark itself
        tuple(name for each in close if (name := each["encoding"])),
    )


def _telling_bytes(blocks: Iterable[bytes]) -> bytes:
    """Words from the first block that is not ASCII: among digits, Korean passes for Thai."""
    block = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
    if block.count(0) * 50 > len(block) or block.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return block
    cells = dict.fromkeys(_WORD_ENDS.split(block))
    context = [cell for cell in cells if re.fullmatch(rb"[A-Za-z_ ]+", cell)][:5]
    return b" ".join([*context, *(cell for cell in cells if not cell.isascii())])
