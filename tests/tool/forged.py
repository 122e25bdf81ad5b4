"""Writes small perf.data files by hand."""

import struct
from pathlib import Path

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


def write(*records, flags=0, config=CPU_CLOCK, build_ids=b"", fields=0, path="perf.data", release=None):
    fields |= IP | TID | TIME
    attr = struct.pack("II5Q16x", SOFTWARE, 64, config, 4000, fields, 0, SAMPLE_ID_ALL | flags) + bytes(16)
    data, start = b"".join(records), 104 + len(attr)
    sections = {2: build_ids}
    if release:
        sections[4] = struct.pack("I", len(padded(release))) + padded(release)
    features = sum(1 << feature for feature in sections)
    header = struct.pack("8s9Q24x", b"PERFILE2", 104, len(attr), 104, len(attr), start, len(data), 0, 0, features)
    table, at = b"", start + len(data) + 16 * len(sections)
    for section in sections.values():
        table, at = table + struct.pack("QQ", at, len(section)), at + len(section)
    Path(path).write_bytes(header + attr + data + table + b"".join(sections.values()))
