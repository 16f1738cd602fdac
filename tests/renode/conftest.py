import pytest

from support import renode


@pytest.fixture(scope="session", autouse=True)
def loopback_only():
    if renode.program() is None:
        pytest.skip("Renode is absent: scripts/renode.sh installs it")
    renode.confine_to_loopback()
