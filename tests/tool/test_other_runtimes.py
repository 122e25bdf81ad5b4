"""A runtime whose frames are not read gets one line on what to do."""

import platform

import pytest

pytestmark = pytest.mark.usefixtures("can_record")


def the_line(ringside):
    (line,) = [finding for finding in ringside.json("report")["findings"] if finding["kind"] == "runtime"]
    assert line["serious"]
    return line


def test_an_interpreter(ringside):
    ringside("record", "--", "perl", "-e", "$sum += $_ for 1 .. 2e6")
    line = the_line(ringside)
    assert "it runs Perl" in line["text"] and "profiler for Perl" in line["fix"]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the workload's code is for x86-64")
def test_generated_code_that_leads_nowhere(ringside, workload):
    program = workload("other_jit.c", "-rdynamic")
    ringside("record", "--", "sh", "-c", f"{program}; {program}")
    assert "luajit -jp" in the_line(ringside)["fix"]
