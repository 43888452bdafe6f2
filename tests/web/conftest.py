import pytest

from support.browser import Phone, chromium


# Not for the session: trio's tests come after these, and must find no other event loop.
@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def phone(browser, request):
    """It fails the test if it meets an error or a CSP violation, or asks another origin."""
    phone = Phone(browser, **getattr(request, "param", {}))
    with phone.context:
        yield phone
        assert phone.requests
        assert (phone.errors, phone.foreign_requests()) == ([], [])
