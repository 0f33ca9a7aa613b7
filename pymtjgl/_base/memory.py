"""How much memory this process can still use."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from .errors import TooLargeError

CGROUPS = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")

ALWAYS_FREE = 3e7
"""A job that needs fewer bytes does not stop to ask the system."""

# Until it has freed one large block, glibc hands each temporary array back to the system, and then faults
# it in again. That takes a tenth of a small fit's time.
np.empty(2**24, np.uint8)


def available_memory() -> int:
    """Bytes that this process can still allocate: the least that the machine, ulimit and cgroups allow."""
    import psutil

    return max(0, min([psutil.virtual_memory().available, *_under_ulimit(), *_under_cgroups()]))


def is_free(memory: float) -> bool:
    """Whether this many bytes can be had."""
    return bool(memory < ALWAYS_FREE or memory <= available_memory())


def resident_memory() -> int:
    """Bytes that this process holds."""
    import psutil

    return int(psutil.Process().memory_info().rss)


def _under_ulimit() -> Iterator[int]:
    if sys.platform == "linux":  # Other systems do not enforce these limits.
        import resource

        import psutil

        used = psutil.Process().memory_info()
        for kind, taken in [(resource.RLIMIT_AS, used.vms), (resource.RLIMIT_DATA, used.data)]:
            if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
                yield limit - taken


def _under_cgroups() -> Iterator[int]:
    """What is left in this process's cgroup and in each one above it, as Docker and SLURM set them."""
    for line in MEMBERSHIP.read_text().splitlines() if MEMBERSHIP.exists() else ():
        _, controllers, path = line.split(":", 2)
        if not controllers:
            root, files, prefix = CGROUPS, ("memory.max", "memory.current"), ""
        elif "memory" in controllers.split(","):
            root, files = CGROUPS / "memory", ("memory.limit_in_bytes", "memory.usage_in_bytes")
            prefix = "total_"
        else:
            continue
        own = Path(path.lstrip("/"))
        for folder in (root / part for part in (own, *own.parents)):
            with suppress(OSError, ValueError):  # The level is not visible, or its limit is "max".
                limit, used = (int((folder / file).read_text()) for file in files)
                counts = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                # Cached files count as used, but are given up on demand.
                yield (
                    limit
                    - used
                    + sum(int(counts.get(f"{prefix}{kind}_file", 0)) for kind in ("active", "inactive"))
                )


def check_room(p: int, bytes_per_entry: int, alternative: str = "") -> None:
    """Refuse a method that needs this many bytes for each entry of a p x p matrix, if they are not free."""
    if bytes_per_entry * p**2 > (available := available_memory()):
        raise TooLargeError(
            f"{p:,} features need about {bytes_per_entry * p**2 / 1e9:.1f} GB, but {available / 1e9:.1f} GB "
            f"is free: keep at most {int((available / bytes_per_entry) ** 0.5):,} features{alternative}"
        )
