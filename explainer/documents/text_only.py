"""Blocks for a format whose tables have no bars."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from explainer.words.blocks import Block, Paragraph, TextTable, flattened
from explainer.words.wording import Wording


def for_text_only(blocks: Iterable[Block], wording: Wording) -> Iterator[Block]:
    """One under another, and without the sentence about a table's dashed line."""
    sentence = ""
    for block in flattened(blocks):
        if isinstance(block, TextTable) and block.reference is not None:
            sentence = wording.say("segments.dashed", level=wording.level(block.reference))
        if not (sentence and isinstance(block, Paragraph) and sentence in block.text):
            yield block
        elif rest := block.text.replace(sentence, "").strip():
            yield replace(block, text=rest)
