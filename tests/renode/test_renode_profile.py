"""Profiles by halting on Renode, which halts by the firmware's own time."""
import pytest

from support import renode
from support.profiles import SHARES, assert_self_shares, at_least, gather_stacks


@pytest.mark.parametrize("core, length", [("m4", 20380), ("r5", 10000)])
def test_shares(tmp_path, core, length):
    """A round of 10,000 instructions is in step with Renode's own 100 microseconds."""
    elf = renode.build(core, tmp_path / "fw.elf", "tests/firmware/shares.c",
                       flags=f"-DROUND={length}", with_library=False)
    with renode.Renode(core, elf) as machine:
        stacks = gather_stacks(at_least(490), machine.gdb_server(), elf, seconds="15s")
        assert "Quantum: 00:00:00.000100000" in machine.monitor("emulation GetTimeSourceInfo")
    assert all(stack.startswith(("main", "_start")) for stack in stacks), stacks
    assert_self_shares(stacks, SHARES)
