"""Reading perf's own recordings: report, script and folded stacks beside perf and samply."""

from harness import RINGSIDE, Bench, Command, measure_beside, peer, recording

PERF = "perf 7.2"
FP_WORK = [
    ("report --no-children -g none", 12),
    ("report --children -g none", 30),
    ("script", 10),
]


def compare(bench: Bench, work: str, name: str, reach: float, memory: float, inline: str = "--no-inline") -> None:
    arguments: Command = [*work.split(), inline, "-i", recording(name)]
    layout = ["--stdio"] if work.startswith("report") else []
    ours, uncached, theirs = measure_beside([RINGSIDE, *arguments, *layout], [peer("bin/perf"), *arguments, *layout], 3)
    title = f"`{work} {inline}`, {name}"
    bench.speed(title, ours, theirs, PERF, reach, uncached)
    bench.at_most(f"{title}: peak memory", ours.peak_mib, memory, "MiB")


def compare_folding(bench: Bench) -> None:
    path = recording("dwarf.data")
    export: Command = [RINGSIDE, "export", "--format", "folded", "--no-inline", "-i", path, "-o", "-"]
    samply: Command = [peer("bin/samply"), "import", "--save-only", "--unstable-presymbolicate", "-o", "out.json", path]
    ours, uncached, theirs = measure_beside(export, samply, 3)
    bench.speed("Folded stacks, dwarf.data", ours, theirs, "samply import", 4, uncached)
    bench.at_most("Folded stacks, dwarf.data: peak memory", ours.peak_mib, 128, "MiB")


def run(bench: Bench) -> None:
    for work, reach in FP_WORK:
        compare(bench, work, "fp.data", reach, 64)
    compare(bench, "report --children", "dwarf.data", 20, 128)
    compare(bench, "script", "inline.data", 15, 128, inline="--inline")
    compare_folding(bench)
