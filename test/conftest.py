import os
import socket

import pytest
from hypothesis import settings

from usv_dnn_supervisor.runtime.launcher import keep_to_this_machine

settings.register_profile("seeded", derandomize=True, deadline=None)
settings.load_profile("seeded")

keep_to_this_machine()
# Not domain 0, where a real boat on this machine would be; and apart from another run of the tests.
# Each of pytest-xdist's workers counts on from its parent's.
_worker = os.environ.get("PYTEST_XDIST_WORKER", "").removeprefix("gw")
os.environ["ROS_DOMAIN_ID"] = str(
    20 + (os.getppid() + int(_worker) if _worker else os.getpid()) % 80
)


@pytest.fixture(autouse=True, scope="session")
def _no_real_state(tmp_path_factory):
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))
    os.environ["ROS_LOG_DIR"] = str(tmp_path_factory.mktemp("log"))


@pytest.fixture
def closed_port():
    """A port of ours on which nothing listens."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]
