"""The installed product, used from outside. RINGSIDE_INSTALLED names a ready tree in place of `meson install`."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import BUILD, ROOT, Program, Ringside, share

pytestmark = pytest.mark.unsanitized


@pytest.fixture(scope="module")
def tree(public_dir):
    if "RINGSIDE_INSTALLED" in os.environ:
        return Path(os.environ["RINGSIDE_INSTALLED"])
    Program(shutil.which("meson"))("install", "-C", BUILD, "--no-rebuild", "--destdir", public_dir / "installed")
    return public_dir / "installed"


def find(tree, pattern):
    (path,) = tree.glob(f"**/{pattern}")
    return path


@pytest.fixture(scope="module")
def installed(tree):
    return Ringside(find(tree, "bin/ringside"))


def command_names(tool):
    return re.findall(r"^  (\w+) ", tool("--help").stdout, re.MULTILINE)


def pkg_config(tree, package, *options):
    """Its words, with the installed paths moved into the tree."""
    env = {**os.environ, "PKG_CONFIG_PATH": str(find(tree, f"{package}.pc").parent)}
    prefix = f"--define-variable=prefix={find(tree, 'include/ringside').parent.parent}"
    return shlex.split(subprocess.check_output(["pkg-config", prefix, *options, package], env=env, text=True))


def build_outside(tree, compiler, source, package):
    flags = pkg_config(tree, package, "--cflags", "--libs")
    command = [*compiler, "-Wall", "-Wextra", "-Werror", "-", *flags, "-o", "outside"]
    subprocess.run(command, input=source, text=True, check=True)
    # The loader looks in /usr by itself. Anywhere else, it must need no help.
    in_usr = (tree / "usr/include/ringside").exists()
    env = {"LD_LIBRARY_PATH": str(find(tree, "libringside.so.0").parent)} if in_usr else {"LC_ALL": "C"}
    return Program("./outside"), {"env": env, "executable": "./outside"}


def test_the_installed_tool_records_and_reports(installed, can_record, workload):
    installed("record", "-F", "4000", "--", workload("fixed_work.c"), 100, 0)
    assert share(installed.folded(), lambda stack: "main" in stack and "steady" in stack) > 0.8


@pytest.mark.parametrize("compiler", [["gcc", "-std=c11", "-xc"], ["g++", "-std=c++11", "-xc++"]], ids=["c", "c++"])
@pytest.mark.parametrize(
    "package, headers, call",
    [
        ("ringside", "ringside/ringside.h", "rs_event_list_free(rs_event_list_new(0))"),
        ("ringside-profile", "ringside/*.h", "rs_recording_close(0)"),
        ("libperf", "perf/*.h", "perf_evlist__delete(perf_evlist__new())"),
    ],
)
def test_an_outside_program_builds_with_pkg_config_alone(tree, compiler, package, headers, call):
    includes = "".join(f"#include <{path.parent.name}/{path.name}>\n" for path in tree.glob(f"**/include/**/{headers}"))
    source = f'{includes}#include <stdio.h>\nint main(void) {{ {call}; puts("ran"); }}'
    program, options = build_outside(tree, compiler, source, package)
    assert program(**options).stdout == "ran\n"


def test_every_version_agrees(tree, installed):
    source = """#include <ringside/ringside.h>
        #include <stdio.h>
        #if RS_VERSION_AT_LEAST(0, 2) && !RS_VERSION_AT_LEAST(RS_VERSION_MAJOR, RS_VERSION_MINOR + 1)
        int main(void) { printf("%d.%d.%d %s", RS_VERSION_MAJOR, RS_VERSION_MINOR, RS_VERSION_PATCH, rs_version()); }
        #endif"""
    program, options = build_outside(tree, ["gcc", "-xc"], source, "ringside")
    (version,) = pkg_config(tree, "ringside", "--modversion")
    assert program(**options).stdout == f"{version} {version}"
    assert installed("--version").stdout == f"ringside {version}\n"


def test_an_installed_example_links_statically_and_profiles_itself(tree, can_record):
    flags = pkg_config(tree, "ringside-profile", "--static", "--cflags", "--libs")
    flags = [f"-l:lib{flag[2:]}.a" if flag.startswith("-lringside") else flag for flag in flags]
    subprocess.run(["gcc", find(tree, "examples/profile/profile_myself.c"), *flags, "-o", "outside"], check=True)
    assert "libringside" not in subprocess.check_output(["readelf", "-d", "outside"], text=True)
    assert "%" in Program("./outside")(executable="./outside").stdout
    assert re.search(r"\bmain\b", Path("myself.svg").read_text())


def test_cmake_finds_the_libraries(tree):
    if not shutil.which("cmake"):
        pytest.skip("cmake is not installed")
    Path("main.c").write_text("""#include <perf/evlist.h>
        #include <ringside/recording.h>
        #include <ringside/version.h>
        int main(void) { perf_evlist__delete(perf_evlist__new()); rs_recording_close(0); return !*rs_version(); }""")
    Path("CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.16)
        project(outside C)
        find_package(ringside 99 QUIET)
        if(ringside_FOUND)
          message(FATAL_ERROR "found a later release")
        endif()
        find_package(ringside 0.1 REQUIRED COMPONENTS profile)
        add_executable(outside main.c)
        target_link_libraries(outside ringside::profile ringside::libperf)""")
    cmake = Program(shutil.which("cmake"))
    cmake("-G", "Ninja", "-B", "out", f"-DCMAKE_PREFIX_PATH={find(tree, 'include/ringside').parent.parent}")
    cmake("--build", "out")
    assert Program("out/outside")(executable="out/outside").returncode == 0


def test_libperf_stays_out_of_the_distributions_way(tree):
    paths = [path.relative_to(tree) for path in tree.glob("**/*") if path.name.startswith(("libperf.", "evsel.h"))]
    assert paths and all("ringside" in path.parts for path in paths)


def test_exactly_the_declared_functions_are_exported(tree):
    text = "".join(path.read_text() for path in find(tree, "include/ringside").glob("*.h"))
    declared = set(re.findall(r"^RS_(?:API|INLINE)\b[^;({]*?(\w+)\(", text, re.MULTILINE))
    libraries = [find(tree, "libringside.so.0"), find(tree, "libringside-profile.so.0")]
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", *libraries], text=True)
    assert set(re.findall(r" [^A] (\w+)@@RINGSIDE", symbols)) == declared
    assert not re.search(r" [^A] \w+$", symbols, re.MULTILINE)


def test_libringside_needs_only_libc(tree):
    dynamic = subprocess.check_output(["readelf", "-d", find(tree, "libringside.so.0")], text=True)
    assert {name for name in re.findall(r"NEEDED.*\[(.*)\]", dynamic) if not name.startswith("ld-")} == {"libc.so.6"}


def test_the_abi_keeps_its_baseline():
    if "RINGSIDE_INSTALLED" in os.environ or not list(ROOT.glob(f"abi/*/{os.uname().machine}")):
        pytest.skip("no build, or no ABI baseline for this architecture")
    done = Program(ROOT / "scripts/abi")("check", BUILD, status=None)
    assert done.returncode == 0, done.stdout + done.stderr


def test_every_command_and_library_has_a_manual(tree, installed):
    names = [f"ringside-{name}.1" for name in command_names(installed)]
    man = Program(shutil.which("man"))
    for name in ["ringside.1", *names, "libringside.3", "libringside-profile.3"]:
        page = man("--warnings", "-l", find(tree, f"{name}*"), env={**os.environ, "MANWIDTH": "120"})
        assert "NAME" in page.stdout and ("EXAMPLES" in page.stdout or name.endswith(".3"))
        assert not page.stderr, name


@pytest.mark.parametrize("line, wanted", [("ringside rep", "report"), ("ringside record --off", "--off-cpu")])
def test_bash_completes(tree, line, wanted):
    script = f"source $1; COMP_WORDS=({line}); COMP_CWORD={line.count(' ')}; _ringside; echo ${{COMPREPLY[@]}}"
    done = Program(shutil.which("bash"))("-c", script, "-", find(tree, "completions/ringside"))
    assert done.stdout.split() == [wanted]


def test_zsh_completes(tree):
    folder = find(tree, "_ringside").parent
    script = f"""
        zmodload zsh/zpty; zpty shell zsh -f
        zpty -w shell 'fpath=({folder} $fpath); autoload compinit; compinit -u -D; ringside() {{ echo "got:$*:" }}'
        zpty -w shell $'ringside reco\\t--off-\\t'
        zpty -r shell text '*got:[^$]*:*'; print -r -- $text"""
    assert "got:record --off-cpu:" in Program(shutil.which("zsh"))("-fc", script, timeout=30).stdout
