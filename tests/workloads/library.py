"""A fixed amount of work in Python's standard library, on its own sources. Usage: python3 library.py ROUNDS

Prints the seconds that the work took. There is no right answer but another profiler's.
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
from fractions import Fraction
from pathlib import Path


def work(source):
    tree = ast.parse(source)
    written = ast.unparse(tree)
    words = [token.string for token in tokenize.generate_tokens(io.StringIO(source).readline)]
    list(difflib.unified_diff(source.splitlines(), written.splitlines()))
    counts = {type(node).__name__: [len(node._fields)] * 40 for node in ast.walk(tree)}
    pprint.pformat(json.loads(json.dumps(counts, indent=1)))
    textwrap.fill(" ".join(words))
    statistics.variance(Fraction(len(word), 7) for word in words)


began = time.perf_counter()
for _ in range(int(sys.argv[1])):
    work(Path(argparse.__file__).read_text())
print(time.perf_counter() - began)
