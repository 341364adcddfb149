from .metrics.chance import PUBLISHED_DECIMALS

__all__ = ["PUBLISHED_DECIMALS"]  # To be removed with its last caller.
