"""A number with its noun."""


def counted(count: int, one: str, many: str = "") -> str:
    """1 row, 2 rows."""
    return f"1 {one}" if count == 1 else f"{count:,} {many or one + 's'}"
