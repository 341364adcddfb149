"""Keeping the keys of emailed links out of logs and messages, which may quote a request or a letter."""

import logging
import re

KEY = re.compile(r"(/accounts/(?:confirm-email|password/reset/key)/)[^\s'\"]+")


def without_keys(text: str) -> str:
    return KEY.sub(r"\1KEY", text)


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return without_keys(super().format(record))
