"""How much memory this process can still use."""

from .errors import TooLargeError


def available_memory() -> int:
    """Bytes that this process can still allocate."""
    import psutil

    return int(psutil.virtual_memory().available)


def check_room(p: int, bytes_per_entry: int, alternative: str = "") -> None:
    """Refuse a method that needs this many bytes for each entry of a p x p matrix, if they are not free."""
    if bytes_per_entry * p**2 > (available := available_memory()):
        raise TooLargeError(
            f"{p:,} features need about {bytes_per_entry * p**2 / 1e9:.1f} GB, but {available / 1e9:.1f} GB "
            f"is free: keep at most {int((available / bytes_per_entry) ** 0.5):,} features{alternative}"
        )
