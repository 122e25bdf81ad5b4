"""How the cost of reading grows with ten times the samples: new stacks, merged copies, and repeats."""

import json
import struct
import subprocess
from pathlib import Path

from harness import RINGSIDE, Bench, Command, Cost, measure, measure_in_turns, measure_once, recording

EXIT, SAMPLE, FINISHED_ROUND = 4, 9, 68
CHILDREN = "report --children -g none"
WORK = ["report --no-children -g none", CHILDREN, "script"]


def keep_first_tenth(source: Path, target: Path) -> None:
    """Writes a recording that ends after a tenth of the samples of `source`."""
    info = subprocess.run([RINGSIDE, "info", "--json", "-i", source], check=True, stdout=subprocess.PIPE).stdout
    left = json.loads(info)["samples"] // 10
    data = source.read_bytes()
    start, size = struct.unpack_from("QQ", data, 40)
    end = start
    while left:
        kind, _, length = struct.unpack_from("IHH", data, end)
        left -= kind == SAMPLE
        end += length
    head, tail = resize(data, end - start - size)
    target.write_bytes(head + data[start:end] + tail)


def resize(data: bytes, growth: int) -> tuple[bytearray, bytearray]:
    """What comes before and after the records, for a file with `growth` more bytes of them."""
    start, size = struct.unpack_from("QQ", data, 40)
    head, tail = bytearray(data[:start]), bytearray(data[start + size :])
    struct.pack_into("Q", head, 48, size + growth)
    for feature in range(sum(bin(byte).count("1") for byte in head[72:104])):
        struct.pack_into("Q", tail, 16 * feature, struct.unpack_from("Q", tail, 16 * feature)[0] + growth)
    return head, tail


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

    head, tail = resize(data, len(first) + (times - 1) * len(again) - size)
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


def compare(bench: Bench, work: str, title: str, files: list[Path], time: float, memory: float) -> None:
    short, long = measure_in_turns([[RINGSIDE, *work.split(), "--no-inline", "-i", file] for file in files], runs=3)
    bench.at_most(f"`{work}`, {title}: growth in time", long.seconds / short.seconds, time, "x", f"{short}; {long}")
    bench.at_most(f"`{work}`, {title}: growth in memory", long.peak_mib / short.peak_mib, memory, "x")


def new_stacks(bench: Bench) -> None:
    files = [Path("tenth.data"), recording("build.data")]
    keep_first_tenth(files[1], files[0])
    for work in WORK:
        compare(bench, work, "build.data against its first tenth", files, 11, 10)


def merged_copies(bench: Bench) -> None:
    files = [recording("build.data"), Path("merged.data")]
    subprocess.run([RINGSIDE, "merge", "-q", "-o", files[1], *[files[0]] * 10], check=True)
    subprocess.run(["sync", files[1]], check=True)
    compare(bench, CHILDREN, "ten merged copies of build.data", files, 10, 1.5)
    files[1].unlink()


def repeats(bench: Bench) -> None:
    """With no new stack, memory must not grow at all, even when the file cannot be read twice."""
    files = [recording("fp.data"), Path("long.data")]
    pipes = [Path("short.pipe"), Path("long.pipe")]
    lengthen(files[0], files[1], 10)
    for file, pipe in zip(files, pipes):
        as_pipe_form(file, pipe)
    subprocess.run(["sync", files[1], *pipes], check=True)
    for work in WORK:
        arguments = [*work.split(), "--no-inline"]
        for form, (short, long) in {
            "file": [measure([RINGSIDE, *arguments, "-i", file], runs=3) for file in files],
            "pipe": [through_pipe(arguments, pipe) for pipe in pipes],
        }.items():
            title = f"`{work}`, fp.data ten times over from a {form}"
            bench.at_most(f"{title}: growth in time", long.seconds / short.seconds, 11, "x")
            bench.at_most(f"{title}: peak memory", long.peak_mib, 64, "MiB")


def run(bench: Bench) -> None:
    new_stacks(bench)
    merged_copies(bench)
    repeats(bench)
