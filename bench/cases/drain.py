"""Draining 40-byte records: a bare hand loop, libringside, our libperf and Linux's."""

import subprocess

from harness import BUILD, Bench, Skip, peer


def run(bench: Bench) -> None:
    ours, theirs = BUILD / "src/libperf/libperf.so", peer("libperf/lib64/libperf.so")
    done = subprocess.run([BUILD / "bench/drain/drain", ours, theirs], capture_output=True, text=True)
    if done.returncode == 77:
        raise Skip(done.stderr.strip())
    done.check_returncode()
    hand, batch, callback, layer, libperf = (float(line.split()[0]) for line in done.stdout.splitlines())

    bench.ratio("Drain a record, `rs_batch_next`", batch, hand, "ns", "hand loop", 1 / 1.25)
    bench.ratio("Drain a record, `rs_batch_next`", batch, libperf, "ns", "libperf 7.2", 2.5)
    bench.ratio("Drain a record, `rs_ring_drain`", callback, libperf, "ns", "libperf 7.2", 1)
    bench.ratio("Drain a record, our libperf", layer, libperf, "ns", "libperf 7.2", 1)
