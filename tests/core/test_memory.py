import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitsmith.core.errors import InputError
from gaitsmith.core.jobs.free_memory import free_memory, linux_headroom
from gaitsmith.core.jobs.memory import bake_bytes, check_memory

MACHINE = {"proc/meminfo": "MemTotal: 9000 kB\nMemAvailable: 5000 kB\nSwapFree: 1000 kB\n"}
V2 = "30 25 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
V1 = "35 30 0:31 /docker/ab /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n"


def cgroup(folder, limit, used, stat="", files=("max", "current")):
    texts = zip((*files, "stat"), (limit, used, stat), strict=True)
    return {f"sys/fs/cgroup/{folder}/memory.{name}": f"{text}\n" for name, text in texts}


@pytest.mark.parametrize(
    ("files", "free"),
    [
        ({}, 6000 * 1024),
        (
            {"proc/self/status": "VmSize:\t 100 kB\nVmData:\t 50 kB\n"}
            | {"proc/self/limits": "Max data size   unlimited\nMax address space   302400  302400"},
            200_000,
        ),
        (  # As Slurm does it: the limit is on a group above the process's own.
            {"proc/self/cgroup": "0::/job/step\n", "proc/self/mountinfo": V2}
            | cgroup("job/step", "max", 100)
            | cgroup("job", 9000, 4000, "anon 1\ninactive_file 500\nactive_file 200"),
            5700,
        ),
        (  # A container, which sees its own group as the root.
            {"proc/self/cgroup": "5:cpu:/x\n4:memory:/docker/ab\n", "proc/self/mountinfo": V1}
            | cgroup(
                "memory", 8000, 3000, "total_inactive_file 10", ("limit_in_bytes", "usage_in_bytes")
            ),
            5010,
        ),
    ],
)
def test_free_memory_is_under_the_tightest_limit(tmp_path, files, free):
    for name, text in (MACHINE | files).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, newline="\n")
    assert min(linux_headroom(tmp_path)) == free


def test_this_system_says_how_much_memory_is_free():
    assert 1e7 < free_memory() < 1e14


@given(st.lists(st.integers(45, 900), min_size=1, max_size=50), st.floats(0.05, 0.99))
def test_a_refusal_offers_the_most_frames_that_fit(curves, share):
    free = share * bake_bytes(curves, 50_000)
    with pytest.raises(InputError, match="B of memory") as refusal:
        check_memory(curves, 50_000, free=free)
    offered = int(re.search(r"at most ([\d,]+) frames", str(refusal.value))[1].replace(",", ""))
    assert bake_bytes(curves, offered) <= free * (1 + 1e-9) < bake_bytes(curves, offered + 2)
