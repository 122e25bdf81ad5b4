"""A sample that falls where nothing known is mapped, as during an exec, while its callers are in a known file."""

import os
import platform
import struct
import subprocess
from pathlib import Path

import forged
import pytest

CALLCHAIN, REGS_USER, STACK_USER, CONTEXT_USER = 1 << 5, 1 << 12, 1 << 13, 2**64 - 512
BASE, CODE, NOWHERE, STACK = 0x400000, 0x1000, 0x7000000, 0x7FFF0000


@pytest.mark.skipif(platform.machine() != "x86_64", reason="its registers are x86-64's")
def test_the_kernels_chain_still_gives_its_callers(ringside):
    Path("p.s").write_text(".type outer, %function; outer: .cfi_startproc; call *%rax; ret; .cfi_endproc\n"
                           ".size outer, 3\n")
    layout = f"-Wl,-Ttext={BASE + CODE:#x},-Ttext-segment={BASE:#x},-e,0"
    subprocess.run(["gcc", "-nostdlib", "-static", layout, "p.s", "-o", "p"], check=True)
    chain, registers = [CONTEXT_USER, NOWHERE, BASE + CODE + 2], [STACK + 4096, STACK, NOWHERE]  # bp, sp, ip
    body = struct.pack("QIIQQ3QQ3QQ64xQ", NOWHERE, 7, 7, 1, 3, *chain, 2, *registers, 64, 64)
    data = forged.name(7, "app") + forged.mapping(os.path.abspath("p"), BASE, 1 << 20, 7)
    data += forged.record(forged.SAMPLE, forged.USER, body)
    fields = forged.IP | forged.TID | forged.TIME | CALLCHAIN | REGS_USER | STACK_USER
    attr = struct.pack("II5Q32xQI4x16x", forged.SOFTWARE, 96, 0, 4000, fields, 0, forged.SAMPLE_ID_ALL, 7 << 6, 64)
    header = struct.pack("8s8Q32x", b"PERFILE2", 104, len(attr), 104, len(attr), 104 + len(attr), len(data), 0, 0)
    Path("perf.data").write_bytes(header + attr + data)
    listed = ringside("script", "--symfs", "/", "-F", "ip,sym").stdout
    assert "outer" in listed and "[inferred]" in listed
