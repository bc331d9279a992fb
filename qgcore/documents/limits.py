"""Size limits, checked before any parsing so that a file past them is refused at once."""

from qgcore.errors import QgError

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 200 * MEGABYTE
MAX_UNPACKED_BYTES = 1000 * MEGABYTE
# Parsed markup takes tens of times its size in memory.
MAX_MARKUP_BYTES = 50 * MEGABYTE


def check_size(name: str, size: int, limit: int, what: str = "the file") -> None:
    if size > limit:
        raise QgError(
            f"{name}: {what} is {size / MEGABYTE:,.1f} MB, past the limit of "
            f"{limit // MEGABYTE:,} MB. Split it into smaller files."
        )
