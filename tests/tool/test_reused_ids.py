"""The kernel hands a task's id out again once it has exited. Its holders are separate in every view."""

import json
import struct

import forged
import pytest
from forged import EXIT, SECOND, side_band

FORK, FORK_EXEC = 7, 1 << 13


def task(kind, pid, time, misc=forged.USER):
    return side_band(kind, struct.pack("4IQ", pid, 1, 7, 1, time), misc, time)


def life(pid, start, samples, comm):
    named = side_band(forged.COMM, struct.pack("II", pid, 7) + forged.padded(comm), time=start + 1)
    taken = [
        forged.record(forged.SAMPLE, forged.USER, struct.pack("QIIQ", 0x1000, pid, 7, start + 10**6 * (i + 1)))
        for i in range(samples)
    ]
    return [task(FORK, pid, start), named, *taken, task(EXIT, pid, start + SECOND // 2)]


def exported(ringside, form):
    return json.loads(ringside("export", "--format", form, "-o", "-").stdout)


@pytest.mark.parametrize("pid, second_name", [(7, "one"), (7, "two"), (5, "one")])
def test_each_holder_of_an_id_is_a_thread(ringside, pid, second_name):
    forged.write(*life(pid, SECOND, 3, "one"), *life(pid, 2 * SECOND, 2, second_name))
    processes = 2 if pid == 7 else 1
    assert f"2 threads in {processes} process" in ringside("report").stdout

    rows = ringside.json("report", "--sort", "tid")["rows"]
    assert [(row["tid"], row.get("generation", 0), row["samples"]) for row in rows] == [(7, 0, 3), (7, 1, 2)]
    assert len(ringside.json("report", "--sort", "tgid")["rows"]) == processes
    text = ringside("report", "--sort", "tid").stdout
    assert text.index("7:one") < text.rindex(f"7:{second_name}")

    threads = exported(ringside, "firefox")["threads"]
    assert len({thread["tid"] for thread in threads}) == 2 and len({thread["pid"] for thread in threads}) == processes
    assert len(exported(ringside, "speedscope")["profiles"]) == 2
    slices = [event for event in exported(ringside, "trace")["traceEvents"] if event["ph"] == "X"]
    assert len({event["tid"] for event in slices}) == 2 and len({event["pid"] for event in slices}) == processes


def test_a_description_of_a_living_thread_starts_no_new_one(ringside):
    *start, last_sample, end = life(7, SECOND, 3, "one")
    again = SECOND + 2_500_000
    forged.write(*start, task(FORK, 7, again, FORK_EXEC), forged.name(7, "one", again + 1), last_sample, end)
    assert [row["samples"] for row in ringside.json("report", "--sort", "tid")["rows"]] == [3]
