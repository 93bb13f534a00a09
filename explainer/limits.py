"""The stated limits. Input past one is refused before any work is done on it."""

MAX_MODEL_BYTES = 2 * 2**30
UNPACKED_ALLOWANCE = 256 * 2**20  # a compressed model file may unpack to this,
MAX_UNPACKED_RATIO = 100  # plus this many times its own size
MAX_PICKLE_INSTRUCTIONS = 10_000_000
MAX_STEPS = 10_000
MAX_FEATURES = 200_000  # columns after preprocessing
MAX_NODES = 2_000_000
MAX_NESTING = 100
MAX_COLUMNS = 20_000
MAX_CLASSES = 1_000
MAX_TABLE_BYTES = 4 * 2**30  # for a table that is held whole, which `predict` does not do
MAX_TABLE_CELLS = 250_000_000  # likewise, where the file says how many it has
MAX_LINE_LETTERS = 2_000_000
MAX_WORKBOOK_BYTES = 2**30  # unpacked
MAX_WORKBOOK_INDEX_BYTES = 32 * 2**20  # each part that lists its sheets, links or styles
MAX_EMPTY_CELLS = 4_000_000  # in the rectangle from A1 to a sheet's farthest cells,
MAX_EMPTY_PER_FILLED = 10  # plus this many for each filled one
MAX_EXCEL_ROWS = 1_048_575  # under the header
MAX_EXCEL_COLUMNS = 16_384
MAX_EXCEL_CELL = 32_767  # characters
MAX_COST = 10**15
MAX_LOGO_PIXELS = 25_000_000
MAX_LOGO_BYTES = 50 * 2**20
MAX_SVG_BYTES = 200_000
MAX_THEME_BYTES = 100 * 2**20  # both as it is and unpacked
MAX_THEME_PARTS = 5_000
MAX_CONFIG_BYTES = 4 * 2**20
MAX_CONFIG_LETTERS = {
    "name": 1_000,  # of a column, a class or a category
    "note": 1_000,
    "title": 200,
    "headline": 200,
    "action": 400,
    "author": 120,
    "happened": 60,
    "case": 40,
    "cases": 40,
    "unit": 30,
    "currency": 12,
    "counter": 12,
}
