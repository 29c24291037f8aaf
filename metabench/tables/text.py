"""Decode the bytes of any file that a user provides."""

import logging


def decode(content: bytes) -> str:
    """Decode bytes by their byte-order mark if they have one, or else as UTF-8, or else as Windows-1252."""
    from bs4 import UnicodeDammit

    if not content:
        return ""
    logging.getLogger("bs4.dammit").setLevel(logging.ERROR)
    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
