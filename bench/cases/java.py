"""Java: the cost of its frames, and javac's hottest methods beside those that JFR finds in the same run."""

import json
import os
import shutil
import subprocess
import zipfile
from collections import Counter
from pathlib import Path

from harness import RINGSIDE, Bench, Command, Skip
from runtimes import largest_gap, measure_costs

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("RINGSIDE_JAVAS", shutil.which("java") or "java").split(":")[0]).resolve().parent
SOURCES = BIN.parent / "lib/src.zip"


def javac(*vm_flags: str) -> Command:
    """The compiler compiles the JDK's XML module."""
    with zipfile.ZipFile(SOURCES) as archive:
        names = [name for name in archive.namelist() if name.startswith("java.xml/") and name.endswith(".java")]
        Path("files").write_text("\n".join(archive.extract(name, "src") for name in names))
    return [BIN / "javac", *(f"-J{flag}" for flag in vm_flags), "-XDshould-stop.ifError=FLOW", "-nowarn",
            "-d", "classes", "--patch-module", "java.xml=src/java.xml", "@files"]


def our_shares() -> "Counter[str]":
    """As JFR counts: only the samples in a Java method."""
    report: Command = [RINGSIDE, "report", "--no-children", "--sort", "dso,sym", "--percent-limit", "0", "--json"]
    rows = json.loads(subprocess.run(report, check=True, stdout=subprocess.PIPE).stdout)["rows"]
    return Counter({row["sym"]: row["samples"] for row in rows if row["dso"] == "[java]" and "." in row["sym"]})


def their_shares() -> "Counter[str]":
    command: Command = [BIN / "jfr", "print", "--events", "jdk.ExecutionSample", "--stack-depth", "1", "javac.jfr"]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    return Counter(frame.strip().split("(")[0] for line, frame in zip(lines, lines[1:]) if "stackTrace = [" in line)


def run(bench: Bench) -> None:
    if not SOURCES.exists():
        raise Skip("needs openjdk-17-jdk-headless and openjdk-17-source")
    subprocess.run([BIN / "javac", "-d", ".", ROOT / "tests/workloads/java/Mixed.java"], check=True)
    measure_costs(bench, "Java, Mixed", [BIN / "java", "-cp", ".", "Mixed", "10"], is_timed=True)
    measure_costs(bench, "Java, javac", javac())
    jfr = "-XX:StartFlightRecording=filename=javac.jfr,settings=none,+jdk.ExecutionSample#enabled=true"
    # Without full records JFR guesses at inlined methods, and we leave them out.
    command = javac(jfr + ",+jdk.ExecutionSample#period=1ms", "-XX:+UnlockDiagnosticVMOptions",
                    "-XX:+DebugNonSafepoints")
    subprocess.run([RINGSIDE, "record", "-q", "--", *command], capture_output=True)
    bench.at_most("Java, javac: largest gap in the top ten methods", largest_gap(our_shares(), their_shares()), 3,
                  "points", "JFR, both under -XX:+DebugNonSafepoints")
