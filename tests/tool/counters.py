"""Writes recordings of hardware counters by hand: several events, each sample with its own period."""

import struct
from pathlib import Path

from forged import FREQ, SAMPLE, SAMPLE_ID_ALL, USER, padded, record

HARDWARE = 0
FIELDS = 1 << 16 | 1 | 2 | 4 | 1 << 5 | 1 << 8  # IDENTIFIER, IP, TID, TIME, CALLCHAIN, PERIOD
MMAP, COMM = 1, 3
EVENT_DESC = 12
HZ = 1000
# Each function is a file of its own that does not exist, so it is shown as "[NAME]".
FUNCTIONS = {name: 0x100000 * (i + 1) for i, name in enumerate(["main", "startup", "work", "other"])}


def write(path, events, samples):
    """Events are (name, type, config) and samples (event's index, function, period). A nameless file has None."""
    attrs = [struct.pack("II5Q16x", kind, 64, config, HZ, FIELDS, 0, SAMPLE_ID_ALL | FREQ)
             for _, kind, config in events]
    trailer = struct.pack("IIQQ", 7, 7, 1, 1)
    data = record(COMM, USER, struct.pack("II", 7, 7) + padded("app") + trailer)
    for name, start in FUNCTIONS.items():
        data += record(MMAP, USER, struct.pack("IIQQQ", 7, 7, start, 0x1000, 0) + padded(f"/absent/{name}") + trailer)
    time = 10**9
    for event, function, period in samples:
        time += 10**9 // HZ if period > 10000 else 2000
        ip = FUNCTIONS[function]
        chain = struct.pack("QqQQ", 3, -512, ip, FUNCTIONS["main"] + 8)
        data += record(SAMPLE, USER, struct.pack("QQIIQQ", event + 1, ip, 7, 7, time, period) + chain)

    ids = b"".join(struct.pack("Q", i + 1) for i in range(len(events)))
    table = b"".join(attr + struct.pack("QQ", 104 + 8 * i, 8) for i, attr in enumerate(attrs))
    start = 104 + len(ids) + len(table)
    names = b""
    if events[0][0]:
        names = struct.pack("II", len(events), 64)
        for i, (name, _, _) in enumerate(events):
            names += attrs[i] + struct.pack("II", 1, len(padded(name))) + padded(name) + struct.pack("Q", i + 1)
        names = struct.pack("QQ", start + len(data) + 16, len(names)) + names
    sizes = (104, 80, 104 + len(ids), len(table), start, len(data), 0, 0, bool(names) << EVENT_DESC)
    Path(path).write_bytes(struct.pack("8s9Q24x", b"PERFILE2", *sizes) + ids + table + data + names)
