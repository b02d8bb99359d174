"""Checks the answers of examples/service, which is running at the address given."""

import http.client
import json
import sys


def judge(trials: list[int], successes: list[int]) -> tuple[int, bytes]:
    connection = http.client.HTTPConnection(sys.argv[1], timeout=60)
    connection.request("POST", "/judge", json.dumps({"trials": trials, "successes": successes}))
    response = connection.getresponse()
    return response.status, response.read()


# The rates are beta(1, 2) and beta(2, 1), so the second is the greater with probability 5/6.
# The 40,000 draws are unseeded, and have a standard error of 0.002.
status, body = judge([1, 1], [0, 1])
assert status == 200, body
assert abs(json.loads(body)["best"][1] - 5 / 6) < 0.015, body

status, body = judge([1, 1], [0, 2])
assert status == 400, body
assert b"successes[2]" in body, body
