"""How much more memory this process can take, from the standard library alone."""

import ctypes
import math
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_CGROUP_FILES = {
    "cgroup2": ("memory.max", "memory.current", ""),
    "cgroup": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
}
"""By file system: the limit, the use, and the prefix of the keys in `memory.stat`."""
_assigned = math.inf


def assign_memory(size: float | None) -> None:
    """Hold this process to so many further bytes, as a farm's worker is. None lifts the limit."""
    global _assigned  # noqa: PLW0603
    _assigned = math.inf if size is None else size


def free_memory() -> float:
    """Bytes, swap included, under the tightest limit. Infinite where the system does not say."""
    if sys.platform == "win32":
        limits = _windows()
    elif sys.platform == "linux":
        limits = linux_headroom(Path("/"))
    else:
        # macOS compresses and swaps on demand, so what is free now says little.
        limits = iter([os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")])
    return max(min([_assigned, *limits]), 0)


def linux_headroom(root: Path) -> Iterator[float]:
    """Bytes left under each limit: the machine's, `ulimit`'s, and every enclosing cgroup's."""
    with suppress(OSError, KeyError):
        machine = _counts(root / "proc/meminfo")
        yield 1024 * (machine["MemAvailable"] + machine["SwapFree"])
    with suppress(OSError, KeyError):
        used, limits = _counts(root / "proc/self/status"), _text(root / "proc/self/limits")
        for name, key in (("address space", "VmSize"), ("data size", "VmData")):
            if limit := re.search(rf"Max {name} +(\d+)", limits):
                yield int(limit[1]) - 1024 * used[key]
    with suppress(OSError):
        for folder, (limit_file, use_file, prefix) in _cgroups(root):
            with suppress(OSError, ValueError):  # Without a limit the file is missing, or "max".
                left = int(_text(folder / limit_file)) - int(_text(folder / use_file))
                # Cached files count as use, but are dropped when the memory is wanted.
                stat = _counts(folder / "memory.stat")
                yield left + sum(stat.get(f"{prefix}{kind}active_file", 0) for kind in ("", "in"))


def _cgroups(root: Path) -> Iterator[tuple[Path, tuple[str, str, str]]]:
    """The folders of this process's memory cgroup and of those above it."""
    groups = re.findall(r"(?m)^\d+:([^:]*):(.*)$", _text(root / "proc/self/cgroup"))
    mounts = r"(?m)^\S+ \S+ \S+ (\S+) (\S+) .* - (cgroup2?) \S+ (\S+)$"
    for top, mount, kind, options in re.findall(mounts, _text(root / "proc/self/mountinfo")):
        wanted = "" if kind == "cgroup2" else "memory"
        for controllers, path in groups:
            if wanted in controllers.split(",") and wanted in ("", *options.split(",")):
                # A container mounts only its own part of the tree.
                inner = Path(path).relative_to(top) if Path(path).is_relative_to(top) else Path()
                for level in (inner, *inner.parents):
                    yield root / mount.lstrip("/") / level, _CGROUP_FILES[kind]


def _text(path: Path) -> str:
    return os.fsdecode(path.read_bytes())


def _counts(path: Path) -> dict[str, int]:
    return {key: int(count) for key, count in re.findall(r"(?m)^(\w+):?\s+(\d+)", _text(path))}


def _windows() -> Iterator[float]:
    """What can still be committed, and the limits of a job object, as render managers set them."""
    kernel = getattr(ctypes, "WinDLL")("kernel32")  # noqa: B009 (it exists only on Windows)
    status = (ctypes.c_uint64 * 8)(64)  # MEMORYSTATUSEX, which starts with its size.
    if kernel.GlobalMemoryStatusEx(status):
        yield status[4]  # ullAvailPageFile
    job = (ctypes.c_uint64 * 18)()  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, whose class is 9.
    own = (ctypes.c_uint64 * 9)(72)  # PROCESS_MEMORY_COUNTERS, which starts with its size.
    if kernel.QueryInformationJobObject(None, 9, job, ctypes.sizeof(job), None):
        kernel.K32GetProcessMemoryInfo(ctypes.c_void_p(-1), own, ctypes.sizeof(own))
        for flag, limit in ((0x100, job[14]), (0x200, job[15])):  # For a process, and for the job.
            if job[2] & flag:
                yield limit - own[7]  # PagefileUsage
