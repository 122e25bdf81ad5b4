"""Reading recordings: report, script and folded stacks beside perf and samply, and at ten times the size."""

import struct
import subprocess
from pathlib import Path

from harness import RINGSIDE, Bench, Command, Cost, measure, measure_once, peer, recording

PERF = "perf 7.2"
EXIT, SAMPLE, FINISHED_ROUND = 4, 9, 68
FP_WORK = [
    ("report --no-children -g none", 12),
    ("report --children -g none", 30),
    ("script", 10),
]


def compare(bench: Bench, work: str, name: str, reach: float, memory: float, inline: str = "--no-inline") -> None:
    arguments: Command = [*work.split(), inline, "-i", recording(name)]
    layout = ["--stdio"] if work.startswith("report") else []
    ours = measure([RINGSIDE, *arguments, *layout])
    theirs = measure([peer("bin/perf"), *arguments, *layout], runs=3)
    title = f"`{work} {inline}`, {name}"
    bench.ratio(title, ours.seconds, theirs.seconds, "s", PERF, reach)
    bench.at_most(f"{title}: peak memory", ours.peak_mib, memory, "MiB", f"{PERF}: {theirs.peak_mib:.0f} MiB")


def compare_folding(bench: Bench) -> None:
    path = recording("dwarf.data")
    ours = measure([RINGSIDE, "export", "--format", "folded", "--no-inline", "-i", path, "-o", "-"])
    samply: Command = [peer("bin/samply"), "import", "--save-only", "--unstable-presymbolicate", "-o", "out.json", path]
    theirs = measure(samply, runs=3)
    bench.ratio("Folded stacks, dwarf.data", ours.seconds, theirs.seconds, "s", "samply import", 4)
    beside = f"samply import: {theirs.peak_mib:.0f} MiB"
    bench.at_most("Folded stacks, dwarf.data: peak memory", ours.peak_mib, 128, "MiB", beside)


def lengthen(source: Path, target: Path, times: int) -> None:
    """Writes a recording in which the samples of `source` happen again and again, each time later."""
    data = source.read_bytes()
    start, size = struct.unpack_from("QQ", data, 40)
    (sample_type,) = struct.unpack_from("Q", data, struct.unpack_from("Q", data, 24)[0] + 24)
    time_offset = 8 * (1 + bin(sample_type & (1 << 16 | 0b11)).count("1"))  # after IDENTIFIER, IP and TID

    first, again, stamps = bytearray(), bytearray(), []
    at = start
    while at < start + size:
        kind, _, length = struct.unpack_from("IHH", data, at)
        if kind == SAMPLE:
            stamps.append((len(again) + time_offset, struct.unpack_from("Q", data, at + time_offset)[0]))
        if kind in (SAMPLE, FINISHED_ROUND):
            again += data[at : at + length]
        if kind != EXIT:  # with no EXIT, the processes are still there for the later samples
            first += data[at : at + length]
        at += length
    span = max(time for _, time in stamps) - min(time for _, time in stamps) + 1

    growth = len(first) + (times - 1) * len(again) - size
    head, tail = bytearray(data[:start]), bytearray(data[start + size :])
    struct.pack_into("Q", head, 48, size + growth)
    for feature in range(sum(bin(byte).count("1") for byte in head[72:104])):
        struct.pack_into("Q", tail, 16 * feature, struct.unpack_from("Q", tail, 16 * feature)[0] + growth)
    with target.open("wb") as out:
        out.write(head + first)
        for repeat in range(1, times):
            for offset, time in stamps:
                struct.pack_into("Q", again, offset, time + repeat * span)
            out.write(again)
        out.write(tail)


def as_pipe_form(source: Path, target: Path) -> None:
    """The same records behind a pipe's header: an ATTR record for the one event, and no sections."""
    with source.open("rb") as data, target.open("wb") as out:
        head = data.read(104)
        attr_size, attrs, _, start, size = struct.unpack_from("5Q", head, 16)
        data.seek(attrs)
        attr = data.read(attr_size - 16)
        ids_start, ids_size = struct.unpack("QQ", data.read(16))
        data.seek(ids_start)
        body = attr + data.read(ids_size)
        out.write(head[:8] + struct.pack("QIHH", 16, 64, 0, 8 + len(body)) + body)
        data.seek(start)
        while size:
            size -= out.write(data.read(min(size, 1 << 24)))


def through_pipe(arguments: Command, path: Path) -> Cost:
    costs = []
    for _ in range(3):
        with subprocess.Popen(["cat", path], stdout=subprocess.PIPE) as feeder:
            assert feeder.stdout
            costs.append(measure_once([RINGSIDE, *arguments, "-i", "-"], stdin=feeder.stdout.fileno()))
    return sorted(costs, key=lambda cost: cost.seconds)[1]


def compare_sizes(bench: Bench) -> None:
    files = [recording("fp.data"), Path("long.data")]
    pipes = [Path("short.pipe"), Path("long.pipe")]
    lengthen(files[0], files[1], 10)
    for file, pipe in zip(files, pipes):
        as_pipe_form(file, pipe)
    subprocess.run(["sync", files[1], *pipes], check=True)
    for work, _ in FP_WORK:
        arguments = [*work.split(), "--no-inline"]
        for form, (short, long) in {
            "file": [measure([RINGSIDE, *arguments, "-i", file], runs=3) for file in files],
            "pipe": [through_pipe(arguments, pipe) for pipe in pipes],
        }.items():
            title = f"`{work}`, 10 x fp.data from a {form}"
            bench.at_most(f"{title}: growth in time", long.seconds / short.seconds, 11, "x")
            bench.at_most(f"{title}: peak memory", long.peak_mib, 64, "MiB")
    for path in files[1], *pipes:
        path.unlink()


def run(bench: Bench) -> None:
    for work, reach in FP_WORK:
        compare(bench, work, "fp.data", reach, 64)
    compare_sizes(bench)
    compare(bench, "report --children", "dwarf.data", 20, 128)
    compare(bench, "script", "inline.data", 15, 128, inline="--inline")
    compare_folding(bench)
