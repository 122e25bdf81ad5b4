"""Fixtures for the tests that run the built tool. RINGSIDE_BUILD names the build folder."""

import fcntl
import hashlib
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import BUILD, PEERS, ROOT, TEST_USER, WORKLOADS, Program, Ringside, wait_until


def pytest_addoption(parser):
    parser.addoption(
        "--share",
        choices=["sanitized", "optimized"],
        help="split the cases between two builds: each test's first case is the sanitized one's, unless it is marked",
    )


def pytest_collection_modifyitems(config, items):
    if not config.option.share:
        return
    first_cases = {}
    for item in items:
        if not item.get_closest_marker("unsanitized"):
            first_cases.setdefault((item.path, item.originalname), item)
    sanitized = set(first_cases.values())
    items[:] = [item for item in items if (item in sanitized) == (config.option.share == "sanitized")]


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    """A failure that quotes bytes outside UTF-8 cannot be sent from a worker, and would end the whole run."""
    report = (yield).get_result()
    if report.failed:
        report.longrepr = report.longreprtext.encode(errors="backslashreplace").decode()


@pytest.fixture(autouse=True)
def signals():
    """Ends a test that hangs, and undoes a shell that ignores keyboard signals in a background job."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGQUIT, signal.SIG_DFL)
    signal.signal(signal.SIGALRM, lambda *_: pytest.fail("the test hangs"))
    signal.alarm(120)
    yield
    signal.alarm(0)


@pytest.fixture(scope="session")
def public_dir():
    """A folder that an ordinary user can read, wherever the checkout is."""
    with tempfile.TemporaryDirectory(prefix="ringside-test-") as name:
        os.chmod(name, 0o755)
        yield Path(name)


@pytest.fixture(autouse=True)
def scratch(public_dir, monkeypatch):
    """The test's own working directory, which any user can write."""
    folder = Path(tempfile.mkdtemp(dir=public_dir))
    folder.chmod(0o777)
    monkeypatch.chdir(folder)
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture(scope="session")
def ringside():
    return Ringside(BUILD / "ringside")


@pytest.fixture(scope="session")
def ringside_as_user(ringside, public_dir):
    """The tool, run with no privileges."""
    if os.geteuid() != 0:
        return ringside
    return Ringside(shutil.copy(ringside.path, public_dir), user=TEST_USER)


@pytest.fixture(scope="session")
def can_record(ringside):
    """Skips where the kernel gives this user no perf events."""
    return skip_without_events(ringside)


@pytest.fixture(scope="session")
def user_can_record(ringside_as_user):
    """Skips where the kernel gives an ordinary user no perf events."""
    return skip_without_events(ringside_as_user)


def skip_without_events(tool):
    # The probe does not use the tool, so that a broken tool fails its tests and does not skip them.
    probe = (
        "import ctypes, platform, struct, sys\n"
        "attr = struct.pack('II4QQ', 1, 64, 0, 0, 0, 0, 0x61).ljust(64, bytes(1))\n"
        "number = {'x86_64': 298}.get(platform.machine(), 241)\n"
        "sys.exit(ctypes.CDLL(None).syscall(number, attr, 0, -1, -1, ctypes.c_ulong(0)) < 0)"
    )
    if Program("/usr/bin/python3", tool.user)("-c", probe, status=None, cwd="/").returncode:
        pytest.skip("the kernel refuses perf_event_open to this user")


@pytest.fixture(scope="session")
def root(can_record):
    if os.geteuid() != 0:
        pytest.skip("needs root")


def compile_once(command, source):
    """For a slow compilation: every worker and every run shares the result."""
    program = ROOT / ".cache" / f"{source.stem}-{hashlib.sha256(source.read_bytes()).hexdigest()[:16]}"
    program.parent.mkdir(exist_ok=True)
    with open(source) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not program.exists():
            subprocess.run([*command, "-o", program], check=True)
    return program


@pytest.fixture(scope="session")
def workload(public_dir):
    """workload("split.c", "-fno-omit-frame-pointer") builds a program at -O2 -g, once, and gives its path."""
    built = {}

    def build(source, *flags):
        if (source, flags) not in built:
            path = WORKLOADS / source
            program = Path(tempfile.mkdtemp(dir=public_dir)) / path.stem
            program.parent.chmod(0o755)
            compiler = "g++" if path.suffix == ".cc" else "gcc"
            command = [compiler, "-O2", "-g", "-pthread", path, *flags]
            if path.name == "containers.cc" and not flags:
                shutil.copy(compile_once(command, path), program)
            else:
                subprocess.run([*command, "-o", program], check=True)
            built[source, flags] = program
        return built[source, flags]

    return build


@pytest.fixture(scope="session")
def postgresql(root, public_dir):
    """A server on a Unix socket, and the command line of its client."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/postgres"))
    if not found:
        pytest.skip("PostgreSQL is not installed")
    programs, user, home = found[-1].parent, "nobody", Path(tempfile.mkdtemp(dir=public_dir))
    home.chmod(0o777)
    identity = {"user": user, "group": TEST_USER, "extra_groups": [], "stdout": subprocess.DEVNULL, "cwd": home}
    subprocess.run([programs / "initdb", "-N", "-A", "trust", "--no-locale", "db"], check=True, **identity)
    client = [programs / "psql", "-XAt", "-h", home, "-U", user, "postgres"]
    with subprocess.Popen([programs / "postgres", "-D", "db", "-F", "-h", "", "-k", home], **identity) as server:
        try:
            wait_until(lambda: not subprocess.run([*client, "-c", ""], capture_output=True).returncode, "the server")
            yield server, client
        finally:
            server.send_signal(signal.SIGQUIT)


def find_peer(path, reason):
    if not path or not os.access(path, os.X_OK):
        pytest.skip(reason)
    return Program(path)


@pytest.fixture(scope="session")
def perf():
    """The distribution's perf."""
    return find_peer(shutil.which("perf"), "perf is not installed")


@pytest.fixture(scope="session")
def new_perf():
    return find_peer(PEERS / "bin/perf", "the newest perf is absent; scripts/get-peers brings it")


@pytest.fixture(scope="session", params=["perf", "new_perf"])
def each_perf(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def samply():
    return find_peer(PEERS / "bin/samply", "samply is absent; scripts/get-peers brings it where micromamba exists")
