"""The tool on other people's CPUs, through tests/workloads/fake_pmu.c.

    pytest_plugins = ["fake_pmu"]

    def test_something(on_pmu):
        tool = on_pmu("hybrid")          # or on_pmu("plain", precise=1, cpus=256, tool=ringside_as_user)
        tool("record", program)          # the default event is cycles, at 1 GHz
"""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from harness import Ringside

DEVICES = "sys/bus/event_source/devices"
X86 = {
    "format/event": "config:0-7",
    "format/umask": "config:8-15",
    "events/cpu-cycles": "event=0x3c",
    "events/instructions": "event=0xc0",
}
ARM = {"format/event": "config:0-15", "events/cpu_cycles": "event=0x0011", "events/inst_retired": "event=0x0008"}

# The PMUs of the cores with their types, their files, the highest precise_ip, and quirks.
MACHINES = {
    "none": ({}, {}, 0, ""),
    "plain": ({"cpu": 4}, X86, 3, ""),
    "hybrid": ({"cpu_core": 4, "cpu_atom": 110}, X86, 3, ""),
    "apple": ({"apple_firestorm_pmu": 108}, {}, 0, "needs_exclude_guest"),
    "big.LITTLE": ({"armv8_cortex_a53": 108, "armv8_cortex_a72": 109}, ARM, 0, "no_extended_type"),  # on Linux 6.1
    "no interrupt": ({"armv8_pmuv3": 108}, ARM, 0, "no_interrupt"),
    "no levels": ({"armv7_cortex_a9": 108}, ARM, 0, "no_levels"),
}


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"{text}\n")


class RingsideOnPmu(Ringside):
    """`cpus` gives the CPUs of each PMU. Of two kinds of core, the first ends at the first CPU that we may use."""

    TRACER_TYPE = 120

    def __init__(self, tool, library, root, machine, precise, cpus):
        super().__init__(tool.path, tool.user)
        types, files, most_precise, quirks = MACHINES[machine]
        count, boundary = cpus or os.cpu_count(), min(os.sched_getaffinity(0)) + 1
        self.root = root
        self.cpus = dict(zip(types, [range(boundary), range(boundary, count)] if len(types) > 1 else [range(count)]))
        self.environment = {
            "LD_PRELOAD": str(library),
            "FAKE_PMU_ROOT": str(root),
            "FAKE_PMU_CORES": " ".join(f"{types[name]}:{own[0]}-{own[-1]}" for name, own in self.cpus.items()),
            "FAKE_PMU_PRECISE": str(most_precise if precise is None else precise),
            "FAKE_PMU_QUIRKS": quirks,
            "FAKE_PMU_CPUS": str(cpus or 0),
            "FAKE_PMU_LOG": str(root / "log"),
        }
        for name in "software", "tracepoint", "breakpoint", "kprobe", "uprobe":
            if Path("/", DEVICES, name).exists():
                (root / DEVICES).mkdir(parents=True, exist_ok=True)
                (root / DEVICES / name).symlink_to(Path("/", DEVICES, name))
        for name, own in self.cpus.items():
            listed = {} if name == "cpu" else {"cpus": f"{own[0]}-{own[-1]}"}
            self.add_pmu(name, {"type": types[name], **listed, **files})
        if cpus:
            lists = dict.fromkeys(["online", "present", "possible"], f"0-{cpus - 1}")
            write_files(root / "sys/devices/system/cpu", lists)

    def add_pmu(self, name, files):
        write_files(self.root / DEVICES / name, files)

    def add_tracer(self, name, files, clock, traces):
        """`clock` is time_shift, time_mult and time_zero; `traces` has the bytes that each CPU writes."""
        self.add_pmu(name, {"type": self.TRACER_TYPE, **files})
        self.environment["FAKE_PMU_TRACER"] = " ".join(str(number % 2**64) for number in (self.TRACER_TYPE, *clock))
        for cpu, trace in traces.items():
            (self.root / f"trace.{cpu}").write_bytes(trace)

    def _command(self, args, options):
        options.setdefault("default_event", True)
        return super()._command(args, options)

    def _options(self, options):
        return super()._options({**options, "env": {**options.get("env", os.environ), **self.environment}})

    def calls(self, kind):
        """The numbers of each "open", "map" or "traced" so far."""
        lines = [line.split() for line in (self.root / "log").read_text().splitlines()]
        return [{k: int(v) for k, v in (word.split("=") for word in line[1:])} for line in lines if line[0] == kind]

    def counts(self, *args):
        """stat's value for each event, and what else it said."""
        said = self("stat", "-x,", "-o", "counts", *args).stderr
        rows = [line.split(",") for line in Path("counts").read_text().splitlines() if "," in line]
        return {row[2].removesuffix(":u"): row[0] for row in rows}, said


@pytest.fixture
def on_pmu(ringside, can_record, workload, public_dir):
    """Gives the tool as it runs on one of MACHINES."""
    folder = Path(tempfile.mkdtemp(dir=public_dir))
    folder.chmod(0o755)

    def make(machine="plain", *, precise=None, cpus=None, tool=ringside):
        if len(MACHINES[machine][0]) > 1 and len(os.sched_getaffinity(0)) < 2:
            pytest.skip("two kinds of core take two CPUs")
        if cpus and cpus < os.cpu_count():
            pytest.skip(f"this machine has more than {cpus} CPUs")
        root = Path(tempfile.mkdtemp(dir=folder))
        root.chmod(0o777)
        return RingsideOnPmu(tool, workload("fake_pmu.c", "-shared", "-fPIC"), root, machine, precise, cpus)

    yield make
    shutil.rmtree(folder)
