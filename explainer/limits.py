"""The stated limits. Input past one is refused before any work is done on it."""

MAX_MODEL_BYTES = 2 * 2**30
MAX_NODES = 2_000_000
MAX_NESTING = 100
MAX_COLUMNS = 20_000
MAX_CLASSES = 1_000
