"""Recordings that other machines and recorders make, and this one cannot, read as they do in perf."""

import struct
from collections import Counter
from pathlib import Path

import pytest

IP, TID, TIME = 1, 2, 4
MMAP, COMM, EXIT, SAMPLE = 1, 3, 4, 9
KERNEL, USER = 1, 2
FREQ, SAMPLE_ID_ALL = 1 << 10, 1 << 18
SOFTWARE, CPU_CLOCK, BPF_OUTPUT = 1, 0, 10
TEXT = 0xFFFFFFFF81000000
SECOND = 10**9


def padded(text):
    return text.encode() + bytes(8 - len(text) % 8)


def record(kind, misc, body):
    return struct.pack("IHH", kind, misc, 8 + len(body)) + body


def side_band(kind, body, misc=USER, time=0):
    return record(kind, misc, body + struct.pack("IIQ", 0, 0, time))


def mapping(path, start, length, pid=-1):
    body = struct.pack("iiQQQ", pid, pid, start, length, start if pid == -1 else 0) + padded(path)
    return side_band(MMAP, body, KERNEL if pid == -1 else USER)


def name(pid, comm, time=0):
    return side_band(COMM, struct.pack("II", pid, pid) + padded(comm), time=time)


def sample(ip, time=1):
    return record(SAMPLE, KERNEL if ip >> 63 else USER, struct.pack("QIIQ", ip, 7, 7, time))


def build_id(path):
    return record(0, KERNEL, struct.pack("i24s", -1, b"not this machine's") + padded(path))


def write(*records, flags=0, config=CPU_CLOCK, build_ids=b""):
    attr = struct.pack("II5Q16x", SOFTWARE, 64, config, 4000, IP | TID | TIME, 0, SAMPLE_ID_ALL | flags) + bytes(16)
    data, start = b"".join(records), 104 + len(attr)
    header = struct.pack("8s9Q24x", b"PERFILE2", 104, len(attr), 104, len(attr), start, len(data), 0, 0, 1 << 2)
    table = struct.pack("QQ", start + len(data) + 16, len(build_ids))
    Path("perf.data").write_bytes(header + attr + data + table + build_ids)


def perf_samples_by(perf, key):
    lines = perf("report", "-q", "--stdio", "-t", ";", "-F", f"sample,{key}").stdout.splitlines()
    return Counter({line.split(";")[1].strip(): int(line.split(";")[0]) for line in lines if line})


@pytest.mark.parametrize("image, shown", [("/boot/kernel-4.4.debug", "kernel-4.4.debug"),
                                          ("/boot/vmlinux-4.4", "[kernel.vmlinux]")])
def test_the_kernel_is_named_for_its_image(ringside, each_perf, image, shown):
    write(mapping("[kernel.kallsyms]_text", TEXT, 0x1000), sample(TEXT + 1),
          build_ids=build_id("/lib/modules/4.4/ext4.ko") + build_id(image))
    assert ringside.samples_by("dso") == perf_samples_by(each_perf, "dso") == {shown: 1}


def test_a_module_whose_address_was_hidden_covers_nothing(ringside, each_perf):
    write(mapping("[kernel.kallsyms]_text", 0, 0), mapping("/lib/modules/4.4/ext4.ko", 0, 0), sample(TEXT),
          build_ids=build_id("[kernel.kallsyms]"))
    assert ringside.samples_by("dso") == {"[kernel.kallsyms]": 1}
    assert "[ext4]" not in perf_samples_by(each_perf, "dso")


def test_a_frequency_stands_in_for_a_period_that_was_not_recorded(ringside, each_perf):
    write(sample(0x1000), sample(0x1000), flags=FREQ)
    assert ringside.info()["events"][0]["period"] == 8000
    assert each_perf("script", "-F", "period").stdout.split() == ["4000", "4000"]


def test_waits_that_perf_adds_at_the_end_keep_their_threads(ringside, new_perf):
    after_everything = 0xFFFFFFFF00000000
    write(name(7, "early"), mapping("/no/program", 0x1000, 0x1000, pid=7),
          side_band(EXIT, struct.pack("4IQ", 7, 1, 7, 1, SECOND), time=SECOND), name(8, "late", time=9 * SECOND),
          sample(0x1000, time=after_everything), config=BPF_OUTPUT)
    for key, value in ("comm", "early"), ("dso", "program"):
        assert ringside.samples_by(key) == perf_samples_by(new_perf, key) == {value: 1}
