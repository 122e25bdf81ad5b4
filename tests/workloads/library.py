"""A fixed amount of work in Python's standard library, on its own sources. Usage: python3 library.py ROUNDS

Prints "ready" and then, as JSON, the right answer: the CPU time of each phase, by the thread's own clock.
"""
import argparse
import ast
import difflib
import io
import json
import pprint
import statistics
import sys
import textwrap
import time
import tokenize
from collections import Counter
from fractions import Fraction
from pathlib import Path


def parse_phase(source):
    return ast.parse(source)


def unparse_phase(tree):
    return ast.unparse(tree)


def tokenize_phase(source):
    return [token.string for token in tokenize.generate_tokens(io.StringIO(source).readline)]


def diff_phase(source, written):
    list(difflib.unified_diff(source.splitlines(), written.splitlines()))


def format_phase(tree):
    counts = {type(node).__name__: [len(node._fields)] * 40 for node in ast.walk(tree)}
    pprint.pformat(json.loads(json.dumps(counts, indent=1)))


def wrap_phase(words):
    textwrap.fill(" ".join(words))


def variance_phase(words):
    statistics.variance(Fraction(len(word), 7) for word in words)


def timed(phase, *arguments):
    began = time.thread_time()
    result = phase(*arguments)
    SECONDS[phase.__name__] += time.thread_time() - began
    return result


def work(source):
    tree = timed(parse_phase, source)
    written = timed(unparse_phase, tree)
    words = timed(tokenize_phase, source)
    timed(diff_phase, source, written)
    timed(format_phase, tree)
    timed(wrap_phase, words)
    timed(variance_phase, words)


SECONDS = Counter()
print("ready", flush=True)
for _ in range(int(sys.argv[1])):
    work(Path(argparse.__file__).read_text())
print(json.dumps(SECONDS), flush=True)
