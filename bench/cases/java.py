"""Java: the cost of its frames, and javac's hottest methods beside those that JFR finds in the same run."""

import json
import os
import shutil
import subprocess
import zipfile
from collections import Counter
from pathlib import Path

from harness import RINGSIDE, Bench, Command, Skip, own_cpu_seconds

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("RINGSIDE_JAVAS", shutil.which("java") or "java").split(":")[0]).resolve().parent
SOURCES = BIN.parent / "lib/src.zip"


def javac(*vm_flags: str) -> Command:
    """The compiler compiles the JDK's XML module."""
    with zipfile.ZipFile(SOURCES) as archive:
        names = [name for name in archive.namelist() if name.startswith("java.xml/") and name.endswith(".java")]
        Path("files").write_text("\n".join(archive.extract(name, "src") for name in names))
    return ["sh", "-c", '"$@" >/dev/null 2>&1; true', "-", BIN / "javac", *(f"-J{flag}" for flag in vm_flags),
            "-XDshould-stop.ifError=FLOW", "-nowarn", "-d", "classes", "--patch-module", "java.xml=src/java.xml",
            "@files"]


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
    commands: dict[str, Command] = {"Mixed": [BIN / "java", "-cp", ".", "Mixed", "20"], "javac": javac()}
    for name, command in commands.items():
        native_own, native = own_cpu_seconds([RINGSIDE, "record", "--no-runtimes", "--", *command], None)
        own, program = own_cpu_seconds([RINGSIDE, "record", "--", *command], None)
        bench.at_most(f"Java, {name}: recorder CPU at 999 Hz", 100 * own / program, 5, "% of each busy CPU",
                      f"--no-runtimes: {100 * native_own / native:.2g}%")
    bench.at_most("Java, javac: the program's CPU time beside --no-runtimes", 100 * (program / native - 1), 3, "% more")
    jfr = "-XX:StartFlightRecording=filename=javac.jfr,settings=none,+jdk.ExecutionSample#enabled=true"
    subprocess.run([RINGSIDE, "record", "-q", "--", *javac(jfr + ",+jdk.ExecutionSample#period=1ms")], check=True)
    ours, theirs = our_shares(), their_shares()
    names = {name for name, _ in ours.most_common(10) + theirs.most_common(10)}
    gaps = [abs(theirs[name] / theirs.total() - ours[name] / ours.total()) for name in names]
    bench.at_most("Java, javac: largest gap in the top ten methods", 100 * max(gaps), 3, "points", "JFR")
