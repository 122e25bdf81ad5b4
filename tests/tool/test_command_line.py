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


def test_a_message_cannot_drive_the_terminal(ringside):
    assert "\x1b" not in ringside("report", "-i", "\x1b[2Jmissing", status=1).stderr


def test_output_that_cannot_be_written_is_a_failure(ringside):
    with open("/dev/full", "w") as full:
        assert "No space left" in ringside("--version", stdout=full, status=1).stderr
