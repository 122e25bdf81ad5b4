"""A recording holds no address of the recorder's, which would tell its layout and differ from run to run."""

import re
import struct
from pathlib import Path

import pytest
from flight_fixtures import only_snapshot

# The command's parent is the recorder, which by then has made all that it will put in the header.
COMMAND = ["sh", "-c", "cat /proc/$PPID/maps > maps; exec ./split 0.02 > /dev/null"]


def own_addresses(path):
    ranges = re.findall(r"^(\w+)-(\w+)", Path("maps").read_text(), re.M)
    spans = [(int(start, 16), int(end, 16)) for start, end in ranges]
    # A sanitizer's shadow covers so much that any number would fall in it.
    spans = [(start, end) for start, end in spans if 1 << 40 < start < 1 << 56 and end - start < 1 << 28]
    data = Path(path).read_bytes()
    words = {word for shift in (0, 4) for word, in struct.iter_unpack("Q", data[shift:][:(len(data) - shift) & ~7])}
    return [hex(word) for word in words if any(start <= word < end for start, end in spans)]


@pytest.fixture
def probe(ringside, root, workload):
    Path("split").write_bytes(workload("split.c").read_bytes())
    Path("split").chmod(0o755)
    if ringside("stat", "-e", "uprobe:./split:main", "true", status=None).returncode:
        pytest.skip("no uprobes")
    return "uprobe:./split:main"


def test_a_file_and_a_pipe_with_a_probe(ringside, probe):
    ringside("record", "-e", "cpu-clock:u", "-e", probe, "--", *COMMAND)
    assert not own_addresses("perf.data")
    Path("piped").write_bytes(ringside("record", "-o", "-", "-e", probe, "--", *COMMAND, binary=True).stdout)
    assert not own_addresses("piped")
    assert sum(ringside.samples_by("sym", path="piped").values()) == 1


def test_a_snapshot_with_a_probe(ringside, probe):
    ringside("flight", "--dir", "d", "-e", "cpu-clock:u", "--on", probe, "--", *COMMAND)
    assert not own_addresses(only_snapshot())
