"""Fixtures for the tests of `ringside record`."""

import pytest
from harness import Program


@pytest.fixture(params=["caller", "ordinary user"])
def tool(request):
    """The tool as whoever runs the tests, and as an ordinary user."""
    if request.param == "caller":
        request.getfixturevalue("can_record")
        return request.getfixturevalue("ringside")
    request.getfixturevalue("user_can_record")
    return request.getfixturevalue("ringside_as_user")


@pytest.fixture(scope="session")
def burn(workload):
    return workload("burn.c", "-falign-functions=64", "-falign-loops=32")


class Hits:
    def __init__(self, path):
        self.path = path
        self.event = f"mem:{Program(path)().stdout.strip()}:x"


@pytest.fixture(scope="session")
def hits(workload, can_record, ringside):
    """hits.c, and the breakpoint that counts its calls."""
    program = Hits(workload("hits.c", "-no-pie"))
    if ringside("stat", "-e", program.event, program.path, status=None).returncode:
        pytest.skip("this machine has no hardware breakpoints")
    return program
