"""GCC calls memcpy() more readily for a Cortex-M0 than for any other core."""
import pytest

from support import firmware, run


@pytest.mark.parametrize("board", ["m0", firmware.lean("m0", 1)], ids=["full", "lean"])
@pytest.mark.parametrize("optimise", ["-Os", "-O2"])
def test_the_library_for_armv6m_needs_no_libc_field_case_38(board, optimise):
    listed = run("arm-none-eabi-nm", firmware.library(board, optimise)).stdout
    assert " U mem" not in listed and " U __aeabi_mem" not in listed and " U pmk_" in listed
