"""Bytes into text, for every file that a user brings."""

import logging


def decode(content: bytes) -> str:
    """By the byte-order mark if there is one, or else as UTF-8, or else as Windows-1252."""
    from bs4 import UnicodeDammit

    if not content:
        return ""
    logging.getLogger("bs4.dammit").setLevel(logging.ERROR)
    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
