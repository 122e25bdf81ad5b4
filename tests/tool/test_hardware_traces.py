"""Intel PT and Arm SPE traces, passed through a simulated device and decoded by perf."""

import os
import re
import struct
from pathlib import Path

import pytest
from harness import ROOT, Program, wait_until
from recording import PIPES, recorder

pytest_plugins = ["fake_pmu", "record_fixtures"]

# What a Skylake has in sysfs.
INTEL_PT = {
    "format/pt": "config:0",
    "format/cyc": "config:1",
    "format/mtc": "config:9",
    "format/tsc": "config:10",
    "format/noretcomp": "config:11",
    "format/branch": "config:13",
    "format/mtc_period": "config:14-17",
    "format/psb_period": "config:24-27",
    "caps/mtc": "1",
    "caps/mtc_periods": "249",
    "caps/psb_cyc": "1",
    "caps/psb_periods": "3f",
    "nr_addr_filters": "2",
    "tsc_art_ratio": "100:2",
    "max_nonturbo_ratio": "12",
}
ARM_SPE = {"format/ts_enable": "config:0", "format/jitter": "config:16", "caps/min_interval": "1024"}
CORPUS = Path(os.environ.get("RINGSIDE_CORPUS", ROOT / "../shared/corpus"))
CLOCK = (4, 8, -1000)  # two ticks a nanosecond
# The device cannot read the kernel's clock, so a made-up trace gets its time once it is in the file.
SOME_TIME = b"TICKS.."
AUXTRACE, AUXTRACE_INFO = 71, 70


def records(path):
    """The type and the bytes of each record, with the trace that follows it."""
    data = Path(path).read_bytes()
    at, size = struct.unpack_from("<QQ", data, 40)
    end = at + size
    while at < end:
        kind, size, trace_size = struct.unpack_from("<I2xHQ", data.ljust(end + 8), at)
        size += trace_size if kind == AUXTRACE else 0
        yield kind, data[at:at + size]
        at += size


def traces_in(path):
    traces = {}
    for kind, record in records(path):
        if kind == AUXTRACE:
            cpu = struct.unpack_from("<i", record, 40)[0]
            traces[cpu] = traces.get(cpu, b"") + record[48:]
    return traces


def trace_until_replayed(tool, *flags, cpus=1):
    with recorder(tool, *flags, "cat", **PIPES) as record:
        wait_until(lambda: sum(call["ended"] for call in tool.calls("traced")) == cpus, "the end of the trace")
        return record.finish()


def findings(tool, path="perf.data"):
    return {finding["kind"]: finding for finding in tool.info(path)["findings"]}


def set_time(perf, program):
    """To just after the program was mapped, when it was surely running."""
    shown = perf("script", "-f", "--no-itrace", "--ns", "--show-mmap-events", "-F", "time").stdout
    time = int(re.search(rf"(\d+\.\d+): PERF_RECORD_MMAP2 .*{program}", shown)[1].replace(".", "")) + 1
    data = Path("perf.data")
    data.write_bytes(data.read_bytes().replace(SOME_TIME, (2 * (time + 1000)).to_bytes(7, "little")))
    return f"{time // 10**9}.{time % 10**9:09}:"


@pytest.fixture
def one_cpu():
    cpu = min(os.sched_getaffinity(0))
    return cpu, {"preexec_fn": lambda: os.sched_setaffinity(0, {cpu})}


@pytest.fixture(scope="session")
def traced(workload):
    """traced.c, and the address of each symbol."""
    if os.uname().machine != "x86_64":
        pytest.skip("the traced program is x86-64 code")
    path = workload("traced.c", "-no-pie")
    lines = [line.split() for line in Program("nm")("--defined-only", path).stdout.splitlines()]
    return path, {name: int(address, 16) for address, _, name in lines}


def test_perf_follows_a_made_up_intel_pt_trace_through_the_program(on_pmu, tool, each_perf, traced, one_cpu):
    (program, symbols), (cpu, pinned) = traced, one_cpu
    synchronize = b"\x02\x82" * 8 + b"\x19" + SOME_TIME + b"\x99\x01" + b"\x02\x23"
    begin, taken_twice_then_not, end = b"\x71" + symbols["spin"].to_bytes(6, "little"), b"\x1c", b"\x01"
    tool = on_pmu(tool=tool)
    tool.add_tracer("intel_pt", INTEL_PT, CLOCK, {cpu: synchronize + begin + taken_twice_then_not + end})
    assert "gap" not in tool("record", "-e", "intel_pt//u", program, **pinned).stderr
    time = set_time(each_perf, program)
    decoded = each_perf("script", "-f", "--ns", "--itrace=be", "-F", "comm,time,ip,sym,addr").stdout
    branches = [re.fullmatch(r" *(\S+) +(\S+) +\w+ (\S+) => +\w+ (\S+)", line) for line in decoded.splitlines()]
    assert all(branches), decoded
    path = [("[unknown]", "spin"), ("spin", "spin"), ("spin", "spin"), ("spin", "[unknown]")]
    assert [branch.groups() for branch in branches] == [("traced", time, *ends) for ends in path]

    assert tool.info()["notes"]["scope"] == "command"
    assert "'perf inject --itrace=i'" in findings(tool)["hardware_trace"]["fix"]
    each_perf("inject", "-f", "--itrace=i1i", "-i", "perf.data", "-o", "samples.data")
    Path("samples.data").chmod(0o644)
    assert tool.samples_by("sym", path="samples.data") == {"spin": 7}
    assert "hardware_trace" not in findings(tool, "samples.data")


@pytest.mark.parametrize("flags", [["-z"], ["-o", "-"]])
def test_perf_decodes_a_compressed_or_piped_trace(on_pmu, new_perf, flags):
    tool = on_pmu()
    start = b"\x02\x82" * 8 + b"\x19" + bytes([1] * 7) + b"\x99\x01\x02\x23\x71" + (0xC0DE).to_bytes(6, "little")
    tool.add_tracer("intel_pt", INTEL_PT, CLOCK, {0: start + bytes(3)})
    piped = tool("record", "-e", "intel_pt//u", *flags, "true", binary=True).stdout
    source = ["-i", "-" if piped else "perf.data"]
    assert b"c0de" in new_perf("script", "-f", *source, "--itrace=qi", "-F", "ip", input=piped, binary=True).stdout


def test_perf_names_made_up_arm_spe_samples(on_pmu, each_perf, traced, one_cpu):
    (program, symbols), (cpu, pinned) = traced, one_cpu
    pc = b"\xb0" + struct.pack("<Q", symbols["spin"] | 1 << 63)
    load = b"\x49\x00" + b"\x52\x06\x00" + b"\xb2" + struct.pack("<Q", 0xDA7A)
    tool = on_pmu()
    tool.add_tracer("arm_spe_0", ARM_SPE, CLOCK, {cpu: 3 * (pc + load + b"\x71" + SOME_TIME + b"\0")})
    tool("record", "-e", "arm_spe//u", "-F", 99, program, **pinned)
    opened = [call for call in tool.calls("open") if call["type"] == tool.TRACER_TYPE]
    assert {(call["config"], call["period"]) for call in opened} == {(1, 1024)}
    time = set_time(each_perf, program)
    decoded = each_perf("script", "-f", "--ns", "--itrace=M", "-F", "comm,time,addr,ip,sym").stdout
    samples = [line.split() for line in decoded.splitlines()]
    assert [words[:3] + words[-1:] for words in samples] == [["traced", time, "da7a", "spin"]] * 3


def test_a_public_trace_decodes_as_it_does_in_its_own_file(on_pmu, each_perf):
    public = CORPUS / "data/quipper-intel_pt_4.14.data"
    if not public.exists():
        pytest.skip("RINGSIDE_CORPUS names no folder of public recordings")
    info = next(record for kind, record in records(public) if kind == AUXTRACE_INFO)
    tool = on_pmu(cpus=max(os.cpu_count(), 4))
    tool.add_tracer("intel_pt", INTEL_PT, struct.unpack_from("<3Q", info, 24), traces_in(public))
    trace_until_replayed(tool, "-e", "intel_pt//u", cpus=2)

    def decoded(path):
        # The quick mode needs no program, and gives each address in the trace with its time.
        return sorted(each_perf("script", "-f", "-i", path, "--ns", "--itrace=qi", "-F", "event,cpu,time,ip",
                                status=None).stdout.splitlines())

    expected = [line.split()[:2] + line.split()[3:] for line in decoded(public) if "instructions" in line]
    assert len(expected) > 1000
    assert [line.split()[:2] + line.split()[3:] for line in decoded("perf.data")] == expected


@pytest.mark.parametrize(
    "event, lacks, config",
    [
        ("intel_pt//", {}, 0x300E601),
        ("intel_pt/tsc=0,cyc/", {}, 0x300E203),
        ("intel_pt//", {"caps/mtc_periods": "3", "caps/psb_periods": "7"}, 0x2006601),
        ("intel_pt//", {"caps/mtc": "0", "caps/psb_cyc": "0"}, 0x2401),
    ],
)
def test_intel_pt_has_perfs_default_terms(on_pmu, event, lacks, config):
    tool = on_pmu()
    tool.add_tracer("intel_pt", {**INTEL_PT, **lacks}, CLOCK, {})
    tool("record", "-e", event, "true")
    assert {call["config"] for call in tool.calls("open") if call["type"] == tool.TRACER_TYPE} == {config}


def test_the_decoder_is_told_of_filters_snapshots_and_a_foreign_clock(on_pmu, perf):
    trace = os.urandom(100_000)
    tool = on_pmu()
    tool.add_tracer("intel_pt", INTEL_PT, CLOCK, {0: trace})
    said = tool("record", "-e", "intel_pt//u", "--filter", "filter 0x1000/0x20@/bin/true", "-S", "-m", ",64K", "-k",
                "monotonic", "true").stderr
    assert "-k cannot change" in said
    shown = perf("report", "-f", "-D", status=None).stdout
    for line in "Snapshot mode +1", "Cap Time Zero +0", "Filter string +filter 0x1000/0x20@/bin/true":
        assert re.search(f"^  {line}$", shown, re.M), line


def test_a_full_area_costs_a_gap_that_is_told_and_not_the_rest_of_the_trace(on_pmu, tool):
    trace = os.urandom(200 * 1024)
    tool = on_pmu(tool=tool)
    tool.add_tracer("intel_pt", INTEL_PT, CLOCK, {0: trace})
    said = trace_until_replayed(tool, "-e", "intel_pt//u", "-m", ",64K")
    assert traces_in("perf.data") == {0: trace}
    advice = re.search(r"the trace has 3 gaps, where its AUX area of 64 KiB was full; -m (\S+) ", said)
    assert advice, said
    assert "3 gaps" in findings(tool)["trace_gaps"]["text"]
    assert "gap" not in tool("record", "-e", "intel_pt//u", "-m", advice[1], "true").stderr
    assert traces_in("perf.data") == {0: trace}
    assert "trace_gaps" not in findings(tool)


def test_a_tracer_that_was_turned_off_stays_off(on_pmu):
    tool = on_pmu()
    tool.add_tracer("intel_pt", INTEL_PT, CLOCK, {0: bytes(2**22)})
    with recorder(tool, "-e", "intel_pt//u", "-m", ",4K", "cat", **PIPES) as record:
        record.ask("disable")
        stretches = len(tool.calls("traced"))
        record.finish()
    assert len(tool.calls("traced")) == stretches
    assert len(traces_in("perf.data")[0]) == 4096 * stretches
