"""Which figures rest on a sample, as plain values for JSON."""

from typing import Any

from explainer.words.sampling import SamplingPart


def sampling_data(words: SamplingPart) -> dict[str, Any]:
    """Nothing where every table was read whole."""
    if not words.samplings:
        return {}
    tables = [
        {"role": each.role, "name": each.source, "rows": each.rows, "sampled": each.sampled}
        for each in words.samplings
    ]
    found = {"tables": tables, "exact": words.exact, "from_sample": words.from_sample}
    return {"sample": found | {"text": " ".join(words.sentences())}}
