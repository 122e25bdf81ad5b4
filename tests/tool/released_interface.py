"""released_interface.py TOOL FOLDER: lists a tool's flags, and the JSON members that it gives for FOLDER/file.data."""

import json
import re
import sys
from pathlib import Path

from harness import Program


def flags(tool):
    for command in re.findall(r"^  (\w+) ", tool("--help").stdout, re.MULTILINE):
        for names in re.findall(r"^ {2,6}(-\w\b)?(?:, )?(--[\w-]+)?", tool(command, "--help").stdout, re.MULTILINE):
            yield from (f"{command} {name}" for name in names if name)


def members(value, path):
    """Each with its type. Notes and labels are keyed by the recording's own words, which stay too."""
    if isinstance(value, dict):
        for key, member in value.items():
            yield from members(member, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from members(item, f"{path}[]")
    elif value is not None:
        yield f"{path}: {'number' if type(value) in (int, float) else type(value).__name__}"


def interface(tool, folder):
    found, data = set(flags(tool)), Path(folder, "file.data")
    for command, *words in ["info", "-i"], ["report", "-i"], ["script", "-i"], ["diff", data]:
        printed = tool(command, "--json", *words, data).stdout
        for document in printed.splitlines() if command == "script" else [printed]:
            found.update(members(json.loads(document), f"{command} "))
    return found


if __name__ == "__main__":
    print(*sorted(interface(Program(sys.argv[1]), sys.argv[2])), sep="\n")
