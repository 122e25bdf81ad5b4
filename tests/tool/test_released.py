"""Recordings that earlier releases wrote still give their names, inline frames, lines and waits."""

import pytest
from harness import ROOT, share

RELEASED = ROOT / "tests/released"
RECORDINGS = [f"0.1/{form}" for form in ("file", "pipe")]


def folded(ringside, *flags, **options):
    done = ringside("export", "--format", "folded", "-o", "-", *flags, **options)
    assert done.stderr == ""
    return sorted(done.stdout.splitlines())


def expected(name):
    return sorted((RELEASED / name).read_text().splitlines())


@pytest.mark.parametrize("name", RECORDINGS)
def test_stacks_and_lines(ringside, name):
    path = RELEASED / f"{name}.data"
    assert folded(ringside, "-i", path) == expected(f"{name}.folded")
    assert share(ringside.samples_by("srcline", path=path), lambda line: line in ("demo.c:9", "demo.c:10")) > 0.9


def test_waits(ringside):
    assert folded(ringside, "--wall", "-i", RELEASED / "0.1/file.data") == expected("0.1/file.wall.folded")


def test_the_pipe_form_on_standard_input(ringside):
    stream = (RELEASED / "0.1/pipe.data").read_bytes().decode("utf-8", "surrogateescape")
    assert folded(ringside, "-i", "-", input=stream) == expected("0.1/pipe.folded")
