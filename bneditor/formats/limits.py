"""The sizes past which a file is refused. Those of a single node are in `model.limits`."""

MAX_FILE_BYTES = 2**30
MAX_FILE_CELLS = 2**26
"""Of all tables together. A short file can declare large ones."""

# Real networks reach about 30. Small files may unpack further, since they can do no harm.
MAX_GZIP_RATIO = 200
GZIP_ALLOWANCE = 2**26

MAX_XML_DEPTH = 32
