"""Every export of fp.data beside its children report, and the size and opening time of its page."""

import html
import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from harness import RINGSIDE, Bench, Skip, measure, recording

FORMATS = ["folded", "svg", "html", "pprof", "firefox", "speedscope", "trace"]


def run(bench: Bench) -> None:
    pass
