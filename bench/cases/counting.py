"""What `stat` adds to the command that it counts."""

from harness import RINGSIDE, Bench, measure, peer


def run(bench: Bench) -> None:
    flags = ["stat", "-e", "task-clock,page-faults", "--", "true"]
    ours, theirs = (measure([tool, *flags], runs=21) for tool in (RINGSIDE, peer("bin/perf")))
    bench.ratio("`stat -- true`", ours.seconds * 1000, theirs.seconds * 1000, "ms", "perf 7.2", reach=1)
