"""How many cores this process may use, which in a container is seldom all that it sees."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_MEMBERSHIP = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")


def core_limit() -> int | None:
    """The tightest of its affinity and its quotas, or None if it may use the whole computer."""
    limits = [math.ceil(quota) for quota in _quotas()]
    if hasattr(os, "sched_getaffinity"):
        limits.append(len(os.sched_getaffinity(0)))
    return min((limit for limit in limits if limit < (os.cpu_count() or math.inf)), default=None)


def _quotas() -> Iterator[float]:
    """In cores, for each Linux control group that the process is in, and each above that."""
    for line in _read(_MEMBERSHIP).splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers:
            root, names = _GROUPS, ["cpu.max"]
        elif "cpu" in controllers.split(","):
            root, names = _GROUPS / "cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        else:
            continue
        own = Path(group.lstrip("/"))
        for folder in (own, *own.parents):
            words = " ".join(_read(root / folder / name) for name in names).split()
            if len(words) == 2 and words[0].isdigit():  # No quota is "max", or -1.
                yield int(words[0]) / int(words[1])


def _read(path: Path) -> str:
    with suppress(OSError):
        return os.fsdecode(path.read_bytes())
    return ""
