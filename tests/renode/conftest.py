import pytest

from support import renode


@pytest.fixture(scope="session", autouse=True)
def loopback_only():
    if renode.program() is None:
        pytest.skip("Renode is absent: install it with scripts/renode.sh, and set PMUKIT_RENODE")
    renode.confine_to_loopback()
