import os
import signal

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")

# A shell's background job inherits an ignored Ctrl-C, and the tests of Ctrl-C would wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def data_dir(request):
    """The folder of real data sets. Tests that use it skip where there is none."""
    folder = os.environ.get("PBSC_DATA")
    if not folder:
        pytest.skip("needs the real data sets: set PBSC_DATA")
    return request.config.invocation_params.dir / folder


@pytest.fixture(scope="session")
def dask_client():
    """A real cluster of two worker processes. A worker that dies is replaced."""
    distributed = pytest.importorskip("dask.distributed")
    options = {"protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": None}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client
