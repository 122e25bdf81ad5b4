"""totals.py DIR: adds up the results that scripts/test leaves in DIR, and gives the reason for each skip."""

import json
import re
import sys
from collections import Counter
from pathlib import Path
from typing import Iterator
from xml.etree import ElementTree

# An outcome, and the reason if it is a skip.
Result = tuple[str, str]
SKIP_STATUS = 77


def meson_results(log: Path) -> Iterator[Result]:
    for line in log.read_text(errors="replace").splitlines():
        program = json.loads(line)
        output = program["stdout"]
        verdicts = re.findall(r"^(not ok|ok) \d+(.*)$", output, re.MULTILINE)
        reasons = iter(re.findall(r"^# skipped (.*)$", output, re.MULTILINE))
        for verdict, rest in verdicts:
            if "# SKIP" in rest:
                yield "skipped", next(reasons, program["name"])
            else:
                yield "passed" if verdict == "ok" else "failed", ""
        if program["returncode"] == SKIP_STATUS:
            yield "skipped", f"{program['name']}: {(program.get('stderr') or output).strip()}"
        elif program["returncode"] and all(verdict == "ok" or "# SKIP" in rest for verdict, rest in verdicts):
            yield "failed", ""
        elif not verdicts:
            yield "passed", ""


def pytest_cases(report: Path) -> dict[str, Result]:
    cases: dict[str, Result] = {}
    for case in ElementTree.parse(report).iter("testcase"):
        name, skip = f"{case.get('classname')}::{case.get('name')}", case.find("skipped")
        if case.find("failure") is not None or case.find("error") is not None:
            cases[name] = "failed", ""
        else:
            cases.setdefault(name, ("passed", "") if skip is None else ("skipped", skip.get("message", "")))
    return cases


def pytest_results(report: Path) -> Iterator[Result]:
    second_report = report.with_suffix(".again.xml")
    again = pytest_cases(second_report) if second_report.exists() else {}
    for name, result in pytest_cases(report).items():
        if result[0] == "failed" and again.get(name, result)[0] == "passed":
            result = again[name]
            print(f"failed once, and passed at the second try: {name}")
        yield result


def step_results(status: Path) -> list[Result]:
    results: list[Result] = []
    if status.with_suffix(".json").exists():
        results = list(meson_results(status.with_suffix(".json")))
    elif status.with_suffix(".xml").exists():
        results = list(pytest_results(status.with_suffix(".xml")))
    elif status.stem == "fuzz":
        verdicts = re.findall(r"^(not ok|ok) ", status.with_suffix(".log").read_text(errors="replace"), re.MULTILINE)
        results = [("passed" if verdict == "ok" else "failed", "") for verdict in verdicts]
    if int(status.read_text()) and ("failed", "") not in results:
        results.append(("failed", ""))
    return results


def main(folder: Path) -> int:
    results = [result for status in sorted(folder.glob("*.status")) for result in step_results(status)]
    for reason, count in sorted(Counter(reason for outcome, reason in results if outcome == "skipped").items()):
        print(f"skipped {count}x: {reason}")
    totals = Counter(outcome for outcome, _ in results)
    print(f"{totals['passed']} passed, {totals['failed']} failed, {totals['skipped']} skipped")
    return int(totals["failed"] > 0 or not totals["passed"])


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
