"""Running a flight recorder from a test, and reading its snapshots."""

import json
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from harness import wait_until

SECOND = 10**9


@pytest.fixture(params=["root", "user"])
def either_user(request):
    """The tool as root and as an ordinary user, whose crashes and waits are seen by different means."""
    request.getfixturevalue("root" if request.param == "root" else "user_can_record")
    return request.getfixturevalue("ringside" if request.param == "root" else "ringside_as_user")


def snapshots(folder="d"):
    return sorted(Path(folder).glob("*.data"))


def only_snapshot(folder="d"):
    found = snapshots(folder)
    assert len(found) == 1, found
    return found[0]


def notes(tool, path):
    return {key: int(value) if value.isdigit() else value for key, value in tool.info(path)["notes"].items()}


def samples(tool, path):
    """Each sample in time order, with the names of its frames, innermost first."""
    found = [json.loads(line) for line in tool("script", "-i", path, "--json").stdout.splitlines()]
    return [{**sample, "names": [frame.get("sym") for frame in sample.get("stack", [])]} for sample in found]


def status(tool, folder="d"):
    return tool.json("snapshot", "--dir", folder, "--status")


def take(tool, *flags, folder="d"):
    return Path(tool("snapshot", "--dir", folder, *flags).stdout.rstrip("\n"))


@contextmanager
def flying(tool, *args, folder="d", **options):
    """A recorder that has begun to answer. It is told to end when the block does."""
    with tool.start("flight", "--dir", folder, *args, **options) as recorder:
        try:
            wait_until(lambda: recorder.poll() is not None
                       or tool("snapshot", "--dir", folder, "--status", status=None).returncode == 0, "the recorder")
            assert recorder.poll() is None, recorder.stderr.read()
            yield recorder
        finally:
            recorder.send_signal(signal.SIGTERM)
            try:
                recorder.wait(30)
            except subprocess.TimeoutExpired:
                recorder.kill()
                raise


@contextmanager
def running(program, *args, **options):
    with program.start(*args, **options) as process:
        try:
            yield process
        finally:
            process.kill()
