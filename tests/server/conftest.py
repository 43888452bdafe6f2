import pytest

from support.wire import serving, settle


@pytest.fixture
async def server(tmp_path):
    async with serving(tmp_path) as running:
        yield running


@pytest.fixture
def wait(mock_clock):
    """Lets so many seconds pass at once. List `mock_clock` before `server` in the test."""

    async def seconds(count):
        await settle()
        mock_clock.jump(count)
        await settle()

    return seconds
