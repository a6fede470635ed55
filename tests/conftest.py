from contextlib import nullcontext

import pytest

from tests.support import large_path, random_frame


@pytest.fixture(params=["small", "large"])
def either_path(request):
    """Run the test once by plain QR and once on the block engine."""
    with large_path() if request.param == "large" else nullcontext():
        yield request.param


@pytest.fixture
def d():
    return random_frame(0)
