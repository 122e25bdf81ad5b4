"""Steering `ringside record` while it runs: --control, --switch-output and overwrite rings."""

import os
import signal
from pathlib import Path

import pytest
from harness import Program, share, wait_until
from recording import PIPES, assert_burn_is_whole, notes, perf_symbols, poke, recorder, running

pytest_plugins = ["record_fixtures"]


def stamped():
    return sorted(Path().glob("perf.data.2*"))


def counted(tool, hits, calls, *flags):
    return recorder(tool, "-e", hits.event, *flags, hits.path, "loop", calls, **PIPES)


def test_enable_and_disable(tool, hits):
    with counted(tool, hits, 10, "-D", -1) as record:
        record.process.stdout.readline()
        name = hits.event + (":u" if tool.user or os.geteuid() else "")
        for command in "ping", " enable \r", "disable", f"enable {name}", f"disable {name}":
            assert record.ask(command) == "ack"
            poke(record.process)
        assert [record.ask(line) for line in ("enable nothing", "dance", "x" * 2000)] == ["nak"] * 3
        assert record.ask("evlist") == record.ask("stop") == "ack"
        assert "sample_period=1" in record.finish()
    assert tool.samples_by("sym") == {"hit": 20}


def test_control_through_fifos(ringside, can_record):
    os.mkfifo("commands")
    os.mkfifo("answers")
    script = "for word in ping stop; do echo $word >commands; head -n 1 answers; done; exec sleep 60"
    assert ringside("record", "--control", "fifo:commands,answers", "sh", "-c", script).stdout.startswith("ack\n")


@pytest.mark.threaded
def test_a_signal_switches_files_and_loses_nothing(tool, each_perf, hits):
    with counted(tool, hits, 10, "--switch-output") as record:
        record.process.stdout.readline()
        for files in 1, 2:
            for _ in range(files):
                poke(record.process)
            record.process.send_signal(signal.SIGUSR2)
            wait_until(lambda: len(stamped()) == files, "the file")
        poke(record.process)
        record.finish()
    assert [tool.folded(path=path).popitem()[1] for path in stamped()] == [10, 20, 10]
    assert perf_symbols(each_perf, stamped()[1]) == {"hit": 20}
    assert {stack[:2] + stack[-2:] for stack in tool.folded(path=stamped()[2])} == {("hits", "_start", "main", "hit")}
    assert not Path("perf.data").exists()


def test_switching_by_time_keeps_the_newest_and_nobody_elses(ringside, can_record):
    Path("perf.data.2000010100000000").write_text("not ours")
    with recorder(ringside, "--switch-output=50ms", "--switch-max-files=2", "sleep", 60) as record:
        messages = ""
        while messages.count("wrote") < 3:
            messages += next(record.process.stderr)
        record.ask("stop")
        messages += record.process.stderr.read()
        assert record.process.wait() == 0
    written = [Path(line.split()[5]) for line in messages.splitlines() if "wrote" in line]
    assert len(written) > 2 and stamped() == [Path("perf.data.2000010100000000"), *written[-2:]]


@pytest.mark.unsanitized
def test_switching_by_size(ringside, can_record, burn):
    with recorder(ringside, "--switch-output=20K", "-F", 4000, burn, 60) as record:
        wait_until(lambda: len(stamped()) >= 2, "two files")
        record.ask("stop")
        record.finish()
    for path in stamped()[:2]:
        assert path.stat().st_size > 20 * 1024
        assert share(ringside.folded(path=path), lambda stack: stack[0] == "burn" and "main" in stack) > 0.9
    first, second = (notes(ringside, path) for path in stamped()[:2])
    assert first["end_time"] == second["start_time"]


@pytest.mark.unsanitized
def test_a_later_file_names_kernel_code(ringside, root, perf):
    with recorder(ringside, "--switch-output", "dd", "if=/dev/zero", "of=/dev/null", "bs=1M") as record:
        record.process.send_signal(signal.SIGUSR2)
        wait_until(lambda: stamped() and Path("perf.data").exists(), "the second file")
        wait_until(lambda: ringside.info()["samples"] > 20, "samples")
        record.ask("stop")
        record.finish()
    ours = ringside.samples_by("sym", "--dsos", "[kernel.kallsyms]", path=stamped()[1])
    name, count = ours.most_common(1)[0]
    assert perf_symbols(perf, stamped()[1])[name] == count


def test_max_size_stops(ringside, can_record, burn):
    assert "--max-size" in ringside("record", "--max-size", "20K", "-F", 4000, burn, 60).stderr
    assert ringside.info()["samples"] > 0


@pytest.mark.parametrize("flags", [[], ["--tail-synthesize"]])
def test_overwrite_keeps_the_end(tool, perf, burn, hits, flags):
    script = f"{burn} 0.02; exec {hits.path} loop 5000"
    pinned = ["taskset", "-c", min(os.sched_getaffinity(0))]
    tool("record", "--overwrite", *flags, "-m", "64K", "--call-graph", "fp", "-e", f"cpu-clock,{hits.event}", *pinned,
         "sh", "-c", script, input="x")
    symbols = tool.samples_by("sym")
    assert 500 < symbols["hit"] < 2000 and "heavy" not in symbols
    assert tool.info()["lost"] == 0
    assert perf_symbols(perf)["hit"] == symbols["hit"]


def test_overwrite_names_and_unwinds_processes_that_are_gone(tool, burn):
    tool("record", "--overwrite", "sh", "-c", f"{burn} 0.05; exec sleep 0.05")
    assert_burn_is_whole(tool.folded())


@pytest.mark.threaded
def test_each_dump_gives_only_what_is_new(ringside, hits):
    with counted(ringside, hits, 10, "--overwrite", "--switch-output", "--tail-synthesize") as record:
        record.process.stdout.readline()
        poke(record.process)
        assert record.ask("snapshot") == "ack"
        assert ringside.info()["samples"] == 10
        poke(record.process)
        record.process.send_signal(signal.SIGUSR2)
        wait_until(stamped, "the file")
        poke(record.process)
        record.finish()
    assert [ringside.samples_by("sym", path=path) for path in stamped()] == [{"hit": 20}, {"hit": 10}]


def test_tail_synthesize_describes_the_target_again(ringside, can_record):
    with running(Program("/bin/cat"), **PIPES) as target:
        target.stdin.write("\n")
        target.stdin.flush()
        target.stdout.readline()
        counts = []
        for flags in [], ["--tail-synthesize"]:
            ringside("record", *flags, "-p", target.pid, "true")
            counts.append(ringside.info()["records"]["MMAP2"])
    assert counts[1] == 2 * counts[0] > 0
