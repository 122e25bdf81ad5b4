"""A service that records itself may fork, exec and unload the library; and --exec gets files that still exist."""

import subprocess
from pathlib import Path

import pytest
from flight_fixtures import flying, snapshots, take
from harness import BUILD, ROOT, Program, wait_until


@pytest.fixture
def service(workload, can_record):
    library = BUILD / "src/libringside-profile.so"
    needs = subprocess.run(["readelf", "-d", "--dyn-syms", "-W", library], check=True, capture_output=True).stdout
    if b"san_" in needs:
        pytest.skip("a plain program cannot load a sanitized library")
    flags = f"-I{ROOT}/include", "-ldl"
    return lambda how: Program(workload("service.c", *flags))(library, how, status=None, timeout=20)


@pytest.mark.parametrize("how, said, written", [
    ("workers_exit", "", 1), ("worker_triggers", "", 1), ("daemon", "ok\n", 1), ("unloads", "", 0), ("execs", "", 1),
    ("changes_nothing", "", 1)])
def test_the_service_is_not_disturbed(service, how, said, written):
    done = service(how)
    assert (done.stdout, done.returncode, len(snapshots())) == (said, 0, written)


@pytest.mark.parametrize("count, given_up", [(5, 0), (104, 2)])
def test_a_queued_command_gets_its_file(ringside, can_record, count, given_up):
    command = "sh -c 'until test -e go; do sleep 0.02; done; test -s \"$0\" && echo \"$0\" >> seen'"
    with open("messages", "w") as messages, \
            flying(ringside, "--max-files", "1", "--exec", command, "--", "sleep", "60", stderr=messages):
        try:
            taken = [str(take(ringside)) for _ in range(count)]
            kept = len(snapshots())
        finally:
            Path("go").touch()
        assert kept == count - given_up
        wait_until(lambda: len(snapshots()) == 1, "the overdue files to be removed")
    assert Path("seen").read_text().split() == taken[:1] + taken[1 + given_up:]
    assert Path("messages").read_text().count("too many snapshots wait") == given_up
