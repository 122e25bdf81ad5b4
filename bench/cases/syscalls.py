"""What counting system calls costs a program that makes little else, beside perf trace -s and strace -c."""

import shutil
import statistics
import subprocess
from pathlib import Path

from harness import RINGSIDE, Bench, Command
