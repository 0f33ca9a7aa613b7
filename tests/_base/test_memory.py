"""Free memory follows the process's own limits."""

import sys

import psutil
import pytest

from pymtjgl._base import memory

VERSION_2 = "0::/job/step", "", "memory.max memory.current", "max", ""
VERSION_1 = "4:memory:/job/step", "memory", "memory.limit_in_bytes memory.usage_in_bytes", 2**62, "total_"


@pytest.mark.parametrize(("line", "root", "files", "unlimited", "prefix"), [VERSION_2, VERSION_1])
def test_the_limit_of_an_enclosing_cgroup(tmp_path, monkeypatch, line, root, files, unlimited, prefix):
    (tmp_path / "membership").write_text(f"9:cpu,cpuacct:/\n{line}\n")
    for path, limit in [("job", 5000), ("job/step", unlimited)]:
        (folder := tmp_path / root / path).mkdir(parents=True)
        for file, value in zip(files.split(), (limit, 3000)):
            (folder / file).write_text(f"{value}\n")
        (folder / "memory.stat").write_text(f"anon 2500\n{prefix}inactive_file 500\n")
    monkeypatch.setattr(memory, "CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "MEMBERSHIP", tmp_path / "membership")
    assert memory.available_memory() == 2500


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces it")
def test_ulimit():
    import resource

    before = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 200_000_000, before[1]))
    try:
        assert memory.available_memory() == pytest.approx(2e8, rel=0.4)
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)
