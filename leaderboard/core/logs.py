"""Keeping secrets out of logs and messages: hidden labels, and the keys of emailed links."""

import logging
import re
import traceback

KEY = re.compile(r"(/accounts/(?:confirm-email|password/reset/key)/)[^\s'\"]+")


def without_keys(text: str) -> str:
    return KEY.sub(r"\1KEY", text)


def kind_and_place(error: Exception) -> str:
    """An error without its text, which could quote hidden labels."""
    return f"{type(error)!r}\n{''.join(traceback.format_tb(error.__traceback__))}"


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return without_keys(super().format(record))
