"""Log lines name the address of a request that fails, and that of an emailed link holds its key."""

import logging
import re

KEY = re.compile(r"(/accounts/(?:confirm-email|password/reset/key)/)[^\s'\"]+")


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return KEY.sub(r"\1KEY", super().format(record))
