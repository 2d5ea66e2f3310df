"""Pieces of sentences for messages and reports."""

from collections.abc import Sequence


def listed(names: Sequence[str], most: int = 8, conjunction: str = "and") -> str:
    """Join names for a sentence, cutting a long list short."""
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most} more"]
    return f"{', '.join(names[:-1])} {conjunction} {names[-1]}" if names[1:] else "".join(names)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def shortened(text: str) -> str:
    """Return a file's text at a length that suits a message."""
    return text if len(text) <= 60 else f"{text[:57]}..."
