"""What makes reading fast changes no answer: ranges of code, parallel stages, and the copy of the kernel's symbols."""

import os
import random
import struct
import subprocess
from collections import Counter
from pathlib import Path

import forged
import pytest
from harness import TEST_USER

BASE, CODE, CALLCHAIN, CONTEXT_USER = 0x400000, 0x1000, 32, 2**64 - 512


def link(assembly):
    Path("crowded.s").write_text(assembly)
    layout = f"-Wl,-z,max-page-size={CODE},-Ttext={BASE + CODE:#x},-Ttext-segment={BASE:#x},-e,0,--eh-frame-hdr"
    subprocess.run(["gcc", "-nostdlib", "-static", layout, "crowded.s", "-o", "crowded"], check=True)
    return Path("crowded")


@pytest.fixture
def crowded():
    """A stripped-down program of small, nested and unnamed functions. Gives the name of each byte, or None."""
    dice, lines, names = random.Random(12), [], []

    def add(name, size):
        names.extend([name] * size)
        lines.append(f".skip {size}")

    for number in range(300):
        name, kind = f"f{number}", dice.choice(["plain", "plain", "nesting", "gap", "unwound"])
        size = dice.choice([1, 3, 17, 40, 64, 150, 700])
        if kind == "gap":
            add(None, size)
        elif kind == "unwound":
            lines.append(".cfi_startproc")
            add(f"crowded+{BASE + CODE + len(names):#x}", size)
            lines.append(".cfi_endproc")
        else:
            lines.append(f".type {name}, %function; {name}:")
            add(name, size)
            if kind == "nesting":
                lines.append(f".type {name}_inner, %function; {name}_inner: .size {name}_inner, 5")
                add(f"{name}_inner", 5)
                add(name, size)
            lines.append(f".size {name}, . - {name}")
    link("\n".join(lines) + "\n")
    return names


def opening(*threads):
    path = os.path.abspath("crowded")
    return [forged.name(pid, comm) + forged.mapping(path, BASE, 1 << 20, pid) for pid, comm in threads]


def test_each_address_gets_its_own_function(ringside, crowded):
    offsets = random.Random(1).sample(range(len(crowded)), len(crowded))
    forged.write(*opening((7, "app")), *(forged.sample(BASE + CODE + offset) for offset in offsets))
    expected = Counter(("app", name or "[crowded]") for name in crowded)
    assert ringside.folded("--no-inline") == ringside.folded() == expected


def test_overlapping_unwind_entries_name_an_address_as_script_does(ringside):
    functions = "".join(f".cfi_startproc; .skip {size}; .cfi_endproc\n" for size in (20, 24, 28))
    program = link(functions).read_bytes()
    size = struct.pack("I", 20) + bytes(4)  # of the first, and what follows that in its entry
    at = program.index(size, program.index(b"zR\0") + 24)
    Path("crowded").write_bytes(program[:at] + struct.pack("I", 72) + program[at + 4:])
    for offsets in [range(72), range(71, -1, -1)]:
        forged.write(*opening((7, "app")), *(forged.sample(BASE + CODE + at) for at in offsets for _ in range(200)))
        listed = Counter(("app", line.split()[-1]) for line in ringside("script", "-F", "ip,sym").stdout.splitlines())
        assert ringside.folded() == listed and len(listed) == 3


@pytest.mark.threaded
def test_any_number_of_threads_gives_the_same_bytes(ringside, crowded):
    dice, threads, samples = random.Random(2), [(7, "app"), (8, "app"), (9, "other")], []
    for time in range(1, 14000):
        chain = [CONTEXT_USER, *(BASE + CODE + dice.randrange(1, len(crowded)) for _ in range(3))]
        pid = dice.choice(threads)[0]
        body = struct.pack(f"QIIQQ{len(chain)}Q", chain[1], pid, pid, time, len(chain), *chain)
        samples.append(forged.record(forged.SAMPLE, forged.USER, body))
    forged.write(*opening(*threads), *samples, fields=CALLCHAIN)
    for work in ["report --children --stdio -g none", "report --children --json", "export --format html -o -"]:
        assert ringside(*work.split(), "-j", 1).stdout == ringside(*work.split(), "-j", 3).stdout


def test_the_kernels_symbols_are_copied_once_for_each_boot(ringside, root):
    with open("/proc/kallsyms") as listed:
        text = {line.split()[2]: int(line.split()[0], 16) for line in listed}
    if not text.get("_text") or not os.path.isdir("/sys/module"):
        pytest.skip("the kernel hides its addresses or its modules")
    start, release = text["_text"], os.uname().release
    forged.write(forged.mapping("[kernel.kallsyms]_text", start, 1 << 26), forged.sample(text["schedule"] + 1),
                 release=release)
    copy = Path("cache/ringside/kallsyms")

    def name(**variables):
        found = ringside("script", "-F", "ip,sym", env={"XDG_CACHE_HOME": os.path.abspath("cache"), **variables})
        return found.stdout.split()[-1]

    Path("cache").mkdir()
    assert name(RINGSIDE_NO_CACHE="1") == "schedule" and not copy.exists()
    assert name() == "schedule" and copy.stat().st_mode & 0o777 == 0o600
    marked = copy.read_text().replace(" schedule\n", " from_the_copy\n")
    copy.write_text(marked)
    assert name() == "from_the_copy"
    for stale in [marked.replace("# boot ", "# boot 0"), marked.replace(", modules ", ", modules 0"), marked[:-100]]:
        copy.write_text(stale)
        assert name() == "schedule"
    copy.write_text(marked)
    os.chown(copy, TEST_USER, TEST_USER)
    assert name() == "schedule"
    copy.unlink()
    os.chown(copy.parent, TEST_USER, TEST_USER)
    assert name() == "schedule" and not copy.exists()
