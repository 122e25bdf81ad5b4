"""What every command has in common."""

import re

import pytest


def test_every_command_has_help_with_examples(ringside):
    names = re.findall(r"^  (\w+) ", ringside("--help").stdout, re.MULTILINE)
    assert {"record", "report", "stat"} <= set(names)
    for name in names:
        text = ringside(name, "--help").stdout
        flags, examples = text.split("\nFlags:\n")[1].split("\nExamples:\n")
        assert f"ringside {name}" in examples
        spellings = re.findall(r"^  (?:(-\w)|  )[, ]*(--[\w-]+)?", flags, re.MULTILINE)
        words = [word for pair in spellings for word in pair if word]
        assert len(words) == len(set(words)), f"{name} lists a flag twice"


@pytest.mark.parametrize(
    "words, message",
    [
        (["reprot"], "did you mean 'report'"),
        (["evlist"], "a command of perf that ringside does not have; 'ringside info'"),
        (["report", "--chidren"], "did you mean --children"),
        (["report", "-i"], "-i needs a value"),
        (["report", "--json=yes"], "takes no value"),
        (["record", "-F", "9,5", "true"], "'9,5'"),
        (["diff", "--compute", "ratio"], "a flag of perf diff that ringside does not have"),
    ],
)
def test_wrong_usage_names_the_cause(ringside, words, message):
    done = ringside(*words, status=2)
    assert message in done.stderr and not done.stdout


@pytest.mark.unsanitized
@pytest.mark.parametrize("command", ["annotate", "diff", "list", "record", "report", "script", "stat", "top"])
def test_each_flag_of_perf_is_taken_or_refused_by_name(ringside, perf, command):
    if not re.search(r" (6\.1|7\.2)\b", perf("--version").stdout):
        pytest.skip("the flags that ringside knows of are those of perf 6.1 and 7.2")
    usage = perf(command, "-h", status=None)
    flags = re.findall(r"^ +(?:-\w, )?(--[\w-]+)", usage.stdout + usage.stderr, re.MULTILINE)
    assert flags
    messages = [ringside(command, f"{flag}=1", "--help", status=None).stderr for flag in flags]
    assert [message for message in messages if "unknown flag" in message] == []


def test_a_message_cannot_drive_the_terminal(ringside):
    assert "\x1b" not in ringside("report", "-i", "\x1b[2Jmissing", status=1).stderr


def test_output_that_cannot_be_written_is_a_failure(ringside):
    with open("/dev/full", "w") as full:
        assert "No space left" in ringside("--version", stdout=full, status=1).stderr
