"""Numbers and lists as a sentence gives them."""

from collections.abc import Iterable


def counted(count: int, noun: str) -> str:
    """Such as "1 pair" or "1,200 pairs"."""
    return f"{count:,} {noun}{('es' if noun.endswith('s') else 's') * int(count != 1)}"


def joined(items: Iterable[object], most: int = 6) -> str:
    """Such as "a, b and c", or "a, b and 7 more"."""
    words = list(map(str, items))
    *rest, last = words if len(words) <= most else [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return f"{', '.join(rest)} and {last}" if rest else last


def percent(share: float) -> str:
    """Such as "10%"."""
    return f"{100 * share:g}%"
