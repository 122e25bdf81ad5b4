"""Recordings of an awkward shape, or that change while they are read."""

import os
import struct
import subprocess
from pathlib import Path

from forged import IP, SAMPLE, SOFTWARE, USER, mapping, record, sample, write

IDENTIFIER = 1 << 16
ATTR, FINISHED_ROUND = 64, 68


def test_small_gaps_in_names_are_added_up(ringside):
    files = range(1, 201)
    write(*(mapping(f"/no/lib{i}.so", i << 12, 1 << 12, pid=7) for i in files), *(sample(i << 12) for i in files))
    gravest = ringside.info()["findings"][0]
    assert (gravest["kind"], gravest["count"], gravest["serious"]) == ("scattered_symbols", 200, True)
    assert "100% of samples have no name, spread over 200 files" in ringside("report").stdout


def test_too_many_events_to_show_together_are_refused(ringside):
    ids = range(1, 9001)
    events = (record(ATTR, 0, struct.pack("II5Q16xQ", SOFTWARE, 64, 0, 1, IDENTIFIER | IP, 0, 0, i)) for i in ids)
    samples = (record(SAMPLE, USER, struct.pack("QQ", i, i << 4)) for i in ids)
    Path("perf.data").write_bytes(struct.pack("8sQ", b"PERFILE2", 16) + b"".join(events) + b"".join(samples))
    for command in ("report", "--stdio"), ("report", "--json"), ("export", "-o", "out.pb.gz"):
        assert "9000 events have samples, which is too many" in ringside(*command, status=1).stderr
    assert ringside.info()["samples"] == 9000
    assert len(ringside("export", "--format", "folded", "-o", "-").stdout.splitlines()) == 1


def test_a_recording_that_shrinks_gives_what_was_read_and_a_warning(ringside):
    write(*(sample(0x1000, time) * 1000 + record(FINISHED_ROUND, 0, b"") for time in range(1, 201)))
    with ringside.start("script", "-j", 1, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as script:
        # It cannot get far while its output is not read.
        script.stdout.readline()
        os.truncate("perf.data", os.path.getsize("perf.data") // 2)
        lines = 1 + len(script.stdout.readlines())
        assert "all before that was read" in (messages := script.stderr.read()) or "left out" in messages
    assert script.returncode == 0 and 99_000 < lines <= 100_000
