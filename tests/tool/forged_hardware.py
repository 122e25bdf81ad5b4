"""Writes what only a CPU's own sampling gives, branch stacks and memory accesses, as perf.data files."""

import re
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

from forged import COMM, IP, KERNEL, SAMPLE, SAMPLE_ID_ALL, TID, TIME, USER, padded, record

ADDR, CALLCHAIN, CPU, PERIOD, BRANCH_STACK = 1 << 3, 1 << 5, 1 << 7, 1 << 8, 1 << 11
WEIGHT, DATA_SRC, PHYS_ADDR, DATA_PAGE_SIZE, WEIGHT_STRUCT = 1 << 14, 1 << 15, 1 << 19, 1 << 22, 1 << 24
COMMON = IP | TID | TIME | CPU | PERIOD
ACCESSES = ADDR | WEIGHT_STRUCT | DATA_SRC | PHYS_ADDR | DATA_PAGE_SIZE
MMAP2, MMAP_DATA, ANY_BRANCH, CALL_STACK = 10, 1 << 13, 1 << 3, 1 << 11
CPUS, PID = 8, 700

LOAD, STORE = 2, 4
HIT, MISS, L1, LFB, L2, L3, RAM, REMOTE_RAM, REMOTE_CACHE = (1 << bit for bit in (6, 7, 8, 9, 10, 11, 12, 13, 15))
SNOOP_NONE, SNOOP_HIT, SNOOP_MISS, HITM, LOCKED = (1 << bit for bit in (20, 21, 22, 23, 25))
TLB_HIT, TLB_MISS, TLB_L1, TLB_L2, REMOTE, PEER, BLOCKED_BY_DATA = (1 << bit for bit in (27, 28, 29, 30, 37, 39, 41))


def level_number(number):
    return number << 33


def symbols_of(program):
    lines = subprocess.run(["nm", "--defined-only", program], capture_output=True, text=True, check=True).stdout
    return {name: int(address, 16) for address, _, name in map(str.split, lines.splitlines())}


def side_band(kind, body, misc=USER):
    return record(kind, misc, body + struct.pack("IIQQ", 0, 0, 0, 0))


def name(comm, tid=PID, pid=PID):
    return side_band(COMM, struct.pack("II", pid, tid) + padded(comm))


def mapping(path, start, length, offset=0, pid=PID, prot=3, shared=False, inode=0):
    flags = 1 if shared else 2
    body = struct.pack("IIQQQIIQQII", pid, pid, start, length, offset, bool(inode), 0, inode, 0, prot, flags)
    return side_band(MMAP2, body + padded(str(path)), USER | (0 if prot & 4 else MMAP_DATA))


def mappings_of(program, base=0, pid=PID):
    """As the kernel loads it: each segment from the file, and what remains of .bss as anonymous memory."""
    table = subprocess.run(["readelf", "-lW", program], capture_output=True, text=True, check=True).stdout
    records = []
    for *numbers, flags in re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+) (\w+) (...)", table):
        offset, address, in_file, in_memory = (int(number, 16) for number in numbers)
        start, middle, end = address & -4096, address + in_file + 4095 & -4096, address + in_memory + 4095 & -4096
        prot = 1 | 2 * ("W" in flags) | 4 * ("E" in flags)
        records.append(mapping(program, base + start, middle - start, offset & -4096, pid, prot, inode=9))
        if middle < end:
            records.append(mapping("//anon", base + middle, end - middle, base + middle, pid))
    return records


def branch(source, target, mispredicted=False, cycles=0, flags=None):
    return struct.pack("QQQ", source, target, ((1 if mispredicted else 2) if flags is None else flags) | cycles << 4)


@dataclass
class Sample:
    ip: int
    address: int = 0
    source: int = 0
    weight: int = 0
    branches: tuple = ()
    callers: tuple = ()
    tid: int = PID
    pid: int = PID
    cpu: int = 0
    period: int = 1
    physical: int = 0

    def encode(self, fields, time):
        chain = (2**64 - 512, self.ip, *self.callers)
        parts = [
            (IP, struct.pack("QIIQ", self.ip, self.pid, self.tid, time)),
            (ADDR, struct.pack("Q", self.address)),
            (CPU, struct.pack("QQ", self.cpu, self.period)),
            (CALLCHAIN, struct.pack(f"{len(chain) + 1}Q", len(chain), *chain)),
            (BRANCH_STACK, struct.pack("Q", len(self.branches)) + b"".join(self.branches)),
            (WEIGHT | WEIGHT_STRUCT, struct.pack("Q", self.weight)),
            (DATA_SRC, struct.pack("Q", self.source)),
            (PHYS_ADDR, struct.pack("Q", self.physical)),
            (DATA_PAGE_SIZE, struct.pack("Q", 4096)),
        ]
        return record(SAMPLE, KERNEL if self.ip >> 63 else USER, b"".join(part for bit, part in parts if fields & bit))


def text(string):
    return struct.pack("I", 64) + string.encode().ljust(64, b"\0")


def write(fields, *items, path="perf.data", branch_type=ANY_BRANCH, machine="x86_64"):
    """`items` are Samples and finished records. perf c2c wants the CPUs and their node."""
    fields |= COMMON
    branch_type *= bool(fields & BRANCH_STACK)
    attr = struct.pack("II5Q24xQ", 0, 80, 0, 1000, fields, 0, SAMPLE_ID_ALL, branch_type) + bytes(16)
    data = b"".join(item.encode(fields, 10**9 + 1000 * at) if isinstance(item, Sample) else item
                    for at, item in enumerate(items))
    features = {6: text(machine), 7: struct.pack("II", CPUS, CPUS), 14: struct.pack("<IIQQ", 1, 0, 1, 1) + text("0-7")}
    if branch_type & ANY_BRANCH:
        features[15] = b""
    start = 104 + len(attr)
    header = struct.pack("8s9Q24x", b"PERFILE2", 104, len(attr), 104, len(attr), start, len(data), 0, 0,
                         sum(1 << feature for feature in features))
    table, at = b"", start + len(data) + 16 * len(features)
    for section in features.values():
        table += struct.pack("QQ", at, len(section))
        at += len(section)
    Path(path).write_bytes(header + attr + data + table + b"".join(features.values()))
