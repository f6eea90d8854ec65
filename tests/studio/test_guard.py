from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from volleysim.studio.guard import Guard


def test_the_address_that_opens_the_browser_works_once_and_the_printed_one_always():
    guard = Guard(PlainTextResponse("The page"), 8642)

    def status(token):
        return TestClient(guard, "http://127.0.0.1:8642").get(f"/?token={token}").status_code

    assert [status(token) for token in (guard.ticket, guard.ticket, guard.token, guard.token)] == [200, 403, 200, 200]
