"""How much a review will read."""

FILE_BYTES = 1_000_000
CHANGED_FILES = 10_000
# Both sides of every changed file together.
CHANGED_BYTES = 100_000_000
