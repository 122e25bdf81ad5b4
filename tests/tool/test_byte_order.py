"""A big-endian recording reads as its little-endian twin does, here and in perf."""

import struct
from pathlib import Path

import pytest

(IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW, BRANCHES, USER_REGS, STACK, WEIGHT, DATA_SRC,
 IDENTIFIER, TRANSACTION, INTR_REGS, PHYS_ADDR) = (1 << bit for bit in range(20))
PLAIN = IDENTIFIER | IP | TID | TIME | CPU | PERIOD
RICH = PLAIN | ADDR | CALLCHAIN | BRANCHES | WEIGHT | DATA_SRC | INTR_REGS | PHYS_ADDR
HOSTNAME, ARCH = 3, 6


class Forge:
    """Lays structures out as a machine of one byte order does."""

    def __init__(self, order, long_bits=64):
        self.order, self.long_bits = order, long_bits

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def bit_fields(self, *fields):
        """Each is (position, width, value), with positions as in the C declaration."""
        big = self.order == ">"
        return sum(value << (64 - at - width if big else at) for at, width, value in fields)

    def attr(self, config, sample_type):
        exclude_kernel, freq, precise_ip, sample_id_all = (5, 1, 1), (10, 1, 1), (15, 2, 2), (18, 1, 1)
        flags = self.bit_fields(exclude_kernel, freq, precise_ip, sample_id_all)
        start = self.pack("II5QII", 0, 128, config, 4000, sample_type, 0, flags, 0, 0)
        return start + self.pack("4QIiQIHH", 0, 0, 8, 0, 0, 0, 0b101, 0, 100, 0) + bytes(16)

    def record(self, kind, body, misc=2):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def side_band(self, kind, body, time):
        return self.record(kind, body + self.pack("IIQIIQ", 7, 8, time, 1, 0, 12))

    def sample(self, identifier, time):
        body = self.pack("QQIIQ", identifier, 0x401000 + time, 7, 8, time)
        if identifier == 11:
            return self.record(9, body + self.pack("IIQ", 1, 0, 300))
        mispredicted, cycles = (0, 1, 1), (4, 16, 0x123)
        body += self.pack("QIIQ", 0xABCD, 1, 0, 500)
        body += self.pack("4Q", 3, 2**64 - 512, 0x401000 + time, 0x402005)
        body += self.pack("4Q", 1, 0x401001, 0x402002, self.bit_fields(mispredicted, cycles))
        return self.record(9, body + self.pack("6Q", 77, 0x142, 2, 0x11, 0x22, 0x9000))

    def records(self):
        mapping = self.pack("II3QIIQQII", 7, 8, 0x400000, 0x10000, 0, 8, 1, 99, 0, 5, 2) + b"/no/prog".ljust(16, b"\0")
        return b"".join([
            self.sample(12, 5000),
            self.sample(11, 4000),
            self.side_band(10, mapping, 2000),
            self.side_band(3, self.pack("II", 7, 8) + b"worker\0\0", 1000),
            self.side_band(3, self.pack("II", 7, 8) + b"renamed\0", 4500),
            self.record(68, b""),
        ])

    def features(self):
        return {HOSTNAME: self.pack("I12s", 12, b"mainframe"), ARCH: self.pack("I12s", 12, b"x86_64")}

    def events(self):
        return [(self.attr(0, PLAIN), 11), (self.attr(1, RICH), 12)]

    def magic(self):
        return self.pack("Q", int.from_bytes(b"PERFILE2", "little"))

    def pipe(self):
        attrs = b"".join(self.record(64, attr + self.pack("Q", identifier)) for attr, identifier in self.events())
        features = b"".join(self.record(80, self.pack("Q", bit) + data) for bit, data in self.features().items())
        return self.magic() + self.pack("Q", 16) + attrs + features + self.records()

    def file(self):
        ids = b"".join(self.pack("Q", identifier) for _, identifier in self.events())
        attrs = b"".join(attr + self.pack("QQ", 104 + 8 * index, 8) for index, (attr, _) in enumerate(self.events()))
        records, start = self.records(), 104 + len(ids) + len(attrs)
        bits = self.pack("Q24x" if self.long_bits == 64 else "I28x", sum(1 << bit for bit in self.features()))
        header = self.pack("8Q", 104, 144, 104 + len(ids), len(attrs), start, len(records), 0, 0)
        table, sections = b"", b""
        for data in self.features().values():
            table += self.pack("QQ", start + len(records) + 16 * len(self.features()) + len(sections), len(data))
            sections += data
        return self.magic() + header + bits + ids + attrs + records + table + sections


FORMS = {"file": Forge(">").file, "32-bit file": Forge(">", 32).file, "pipe": Forge(">").pipe}


@pytest.fixture(params=FORMS)
def twins(request):
    Path("little.data").write_bytes(Forge("<").file())
    Path("big.data").write_bytes(FORMS[request.param]())


def test_every_field_is_converted(ringside, twins):
    little, big = (ringside("script", "-i", name, "--json").stdout for name in ("little.data", "big.data"))
    assert big == little
    fields = "-F", "comm,pid,tid,cpu,time,period,event,ip,dso,addr,weight,data_src,brstack,iregs,phys_addr"
    little, big = (ringside("script", "-i", name, *fields).stdout for name in ("little.data", "big.data"))
    assert big == little
    for part in "worker", "renamed", "7/8", "cycles:uhpp", "0x402002 (/no/prog)/M/-/-/291", "CX:0x22":
        assert part in big
    assert "mainframe" in ringside("report", "-i", "big.data", "--header-only").stdout


def test_perf_agrees_with_the_forge(ringside, each_perf):
    Path("big.data").write_bytes(Forge(">").file())
    arguments = "script", "-i", "big.data", "-G", "--ns", "-F", "comm,pid,tid,cpu,time,period,ip,dso"
    assert ringside(*arguments).stdout.split() == each_perf(*arguments).stdout.split() != []
