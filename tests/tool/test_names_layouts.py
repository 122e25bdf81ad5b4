"""Names, inline frames and lines of every address of a program, however it was linked and its debug data kept."""

import json
import lzma
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import BUILD, WORKLOADS, Program

SOURCES = ["inlined.cc", "inlined_more.cc"]


def run(*command, **options):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    return Program(shutil.which(command[0]))(*command[1:], **options).stdout


def code_addresses(path, section=".text", most=1500):
    found = re.search(rf" {re.escape(section)} +\S+ +(\S+) \S+ (\S+)", run("readelf", "-SW", path))
    start, size = int(found[1], 16), int(found[2], 16)
    return range(start, start + size, size // most | 1)


def symbolize(path, addresses, *symfs):
    """For each address the name as shown and (raw name, file, line) of each frame; and the file's problem."""
    text = "".join(f"{address:x}\n" for address in addresses)
    path = path if symfs else Path(path).resolve()
    *lines, problem, _ = Program(BUILD / "tests/symbol/symbolize")(path, *symfs, input=text).stdout.split("\n")
    answers = []
    for line in lines:
        name, *fields = line.split("\t")
        answers.append((name, [(fields[i], fields[i + 1], int(fields[i + 2])) for i in range(0, len(fields), 3)]))
    return answers, problem


def assert_equals_llvm(path, addresses=None, least_inlined=20):
    addresses = addresses or code_addresses(path)
    ours, problem = symbolize(path, addresses)
    text = "".join(f"{address:#x}\n" for address in addresses)
    theirs = run("llvm-symbolizer", "--no-demangle", "--output-style=JSON", "--obj", path, input=text).splitlines()
    assert problem == ""
    assert len(ours) == len(theirs)
    inlined = 0
    for address, (_, frames), line in zip(addresses, ours, theirs):
        expected = [(frame["FunctionName"], frame["FileName"], frame["Line"]) for frame in json.loads(line)["Symbol"]]
        if any(line for _, _, line in expected):
            # Each tool has its own choice among a function's aliases, and its own spelling of a relative path.
            assert [(Path(file).name, line) for _, file, line in frames] == [
                (Path(file).name, line) for _, file, line in expected
            ], hex(address)
            assert [name for name, _, _ in frames[:-1]] == [name for name, _, _ in expected[:-1]], hex(address)
            assert frames[-1][0] or not expected[-1][0], hex(address)
            assert expected[0][1][:1] != "/" or os.path.normpath(frames[0][1]) == os.path.normpath(expected[0][1])
            inlined += len(frames) > 1
    assert inlined >= least_inlined


@pytest.fixture(scope="module")
def build(public_dir):
    """build("g++ -gdwarf-4", "-static") compiles once for each set of flags, and links ./program."""
    folders = {}

    def link(compile_command="g++", *link_flags):
        compiler, *flags = compile_command.split()
        if compile_command not in folders:
            folder = public_dir / f"layout-{len(folders)}"
            folder.mkdir(exist_ok=True)
            run(compiler, "-O2", "-g", "-fPIE", *flags, "-c", *(WORKLOADS / name for name in SOURCES), cwd=folder)
            folders[compile_command] = folder
        for flag in link_flags:
            if flag.startswith("-fuse-ld=") and not shutil.which("ld." + flag.split("=")[1]):
                pytest.skip(f"the linker of {flag} is not installed")
        run(compiler, *sorted(folders[compile_command].glob("*.o")), *flags, *link_flags, "-o", "program")
        return Path("program").resolve()

    return link


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
@pytest.mark.parametrize("kind", ["-pie", "-no-pie", "-Wl,--build-id=none"])
def test_linkers(build, linker, kind):
    assert_equals_llvm(build("g++", f"-fuse-ld={linker}", kind))


@pytest.mark.parametrize("kind", ["-static", "-static-pie"])
def test_static(build, kind):
    program = build("g++", kind)
    start = int(re.search(r"(\S+) T _ZN4work4spinEd", run("nm", program))[1], 16)
    assert_equals_llvm(program, range(start - 512, start + 2048))


@pytest.mark.parametrize(
    "command",
    [
        "g++ -gdwarf-2",
        "g++ -gdwarf-4",
        "g++ -gdwarf64",
        "g++ -flto",
        "g++ -gsplit-dwarf -gdwarf-4",
        "clang++ -gdwarf-4",
        "clang++ -gdwarf-5 -ffunction-sections",
    ],
)
def test_compilers(build, command):
    assert_equals_llvm(build(command))


def assert_same_after(program, change, *symfs, path=None):
    """Moving or packing the debug data changes no answer."""
    addresses = code_addresses(program)
    before, _ = symbolize(program, addresses)
    assert sum(len(frames) > 1 for _, frames in before) > 20
    change()
    assert symbolize(path or program, addresses, *symfs) == (before, "")


@pytest.mark.parametrize("command", ["g++", "clang++ -gdwarf-5 -ffunction-sections"])
def test_split_dwarf_5_equals_whole(build, command):
    """llvm-symbolizer 14 loses inline frames in these, so it cannot be the judge."""
    assert_same_after(build(command), lambda: build(command + " -gsplit-dwarf"))


@pytest.mark.parametrize("compiler, version, packer", [("g++", 4, "dwp"), ("clang++", 5, "llvm-dwp")])
def test_split_dwarf_packages(compiler, version, packer):
    run(compiler, "-O2", f"-gdwarf-{version}", "-gsplit-dwarf", "-c", *(WORKLOADS / name for name in SOURCES))
    run(compiler, *Path().glob("*.o"), "-o", "program")
    parts = sorted(Path().glob("*.dwo"))

    def pack():
        run(packer, *parts, "-o", "program.dwp")
        for part in parts:
            part.unlink()

    assert_same_after("program", pack)
    # Neither a FIFO nor another unit's file stands in for a part.
    os.rename("program.dwp", parts[0])
    os.mkfifo(parts[1])
    os.truncate(parts[0], 100)
    answers, problem = symbolize("program", code_addresses("program"))
    assert ".dwo files" in problem
    assert any(name == "work::spin" and frames[0][2] for name, frames in answers)


@pytest.mark.parametrize("method", ["zlib", "zlib-gnu", "zstd"])
def test_compressed_sections(build, method):
    program = build()
    if method not in run("objcopy", "--help"):
        pytest.skip(f"objcopy lacks {method}")
    size = program.stat().st_size
    assert_same_after(program, lambda: run("objcopy", f"--compress-debug-sections={method}", program))
    assert program.stat().st_size < size


def split_off(program, debug, link=True):
    Path(debug).parent.mkdir(parents=True, exist_ok=True)
    run("objcopy", "--only-keep-debug", program, debug)
    run("objcopy", "--strip-all", *([f"--add-gnu-debuglink={debug}"] if link else []), program)


def build_id_path(program):
    build_id = re.search(r"Build ID: (\S+)", run("readelf", "-n", program))[1]
    return f"usr/lib/debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug"


@pytest.mark.parametrize("debug", ["program.debug", ".debug/program.debug"])
@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_debug_link(build, debug, build_id):
    program = build("g++", f"-Wl,--build-id={build_id}")
    assert_same_after(program, lambda: split_off(program, debug))

    program = program.rename("kept")
    run("objcopy", "--only-keep-debug", build("g++", "-no-pie", f"-Wl,--build-id={build_id}"), debug)
    answers, problem = symbolize(program, code_addresses(program))
    assert "stripped" in problem
    assert not any(frames[0][2] for _, frames in answers)


@pytest.mark.parametrize("style", ["sha1", "md5"])
def test_build_id_folder(build, scratch, style):
    program = build("g++", f"-Wl,--build-id={style}")
    assert_same_after(program, lambda: split_off(program, build_id_path(program), False), scratch, path="/program")


@pytest.mark.parametrize("flags", [["-r"], [], ["-r", "--dwarf-5"]])
def test_dwz(build, scratch, flags):
    twin = build("g++", "-no-pie").rename("twin")
    program = build()

    def shrink():
        run("dwz", *flags, "-m", scratch / "common", program, twin)
        assert re.search(r"\.gnu_debugaltlink|\.debug_sup", run("readelf", "-SW", program))

    assert_same_after(program, shrink)
    os.unlink("common")
    answers, problem = symbolize(program, code_addresses(program))
    assert "dwz" in problem
    assert "work::spin" in dict(answers)


def test_mini_debug_info(build):
    program = build()
    addresses = code_addresses(program)
    expected = [name for name, _ in symbolize(program, addresses)[0]]
    run("objcopy", "--only-keep-debug", program, "mini")
    run("objcopy", "--strip-debug", "mini")
    Path("mini.xz").write_bytes(lzma.compress(Path("mini").read_bytes()))
    run("objcopy", "--strip-all", "--add-section", ".gnu_debugdata=mini.xz", program)
    assert "work::spin" in expected
    assert [name for name, _ in symbolize(program, addresses)[0]] == expected


def test_stripped_functions_come_from_the_unwind_table(build):
    program = build()
    start, size = (int(n, 16) for n in re.search(r"(\S+) (\S+) T _ZN4work4spinEd", run("nm", "-S", program)).groups())
    run("strip", program)
    answers, problem = symbolize(program, range(start - 1, start + size + 1))
    names = [name for name, _ in answers]
    assert set(names[1:-1]) == {f"program+{start:#x}"}
    assert names[1] not in (names[0], names[-1])
    assert "stripped" in problem


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
def test_discarded_functions_name_nothing(build, linker):
    """The linker leaves their debug data at address 0, from where it reaches over the code that it kept."""
    program = build("g++ -ffunction-sections -DWITH_DISCARDED", f"-fuse-ld={linker}", "-Wl,--gc-sections")
    assert " _Z9discardedl" not in run("nm", program)
    source = (WORKLOADS / "inlined_more.cc").read_text().split("\n")
    lines = range(source.index("#ifdef WITH_DISCARDED") + 1, source.index("#endif") + 1)
    frames = [frame for _, frames in symbolize(program, code_addresses(program))[0] for frame in frames]
    kept = {line for _, file, line in frames if file.endswith("inlined_more.cc")}
    assert kept and not kept.intersection(lines)


@pytest.mark.parametrize(
    "compiler, flags",
    [
        ("gcc", "-fuse-ld=bfd"),
        ("gcc", "-fuse-ld=bfd -Wl,-z,ibtplt"),
        ("gcc", "-fuse-ld=gold"),
        ("gcc", "-fuse-ld=lld"),
        ("gcc", "-fuse-ld=mold"),
        ("aarch64-linux-gnu-gcc", "-fuse-ld=bfd"),
    ],
)
def test_stubs_are_named_after_their_targets(compiler, flags):
    if not shutil.which("ld." + flags.split()[0].split("=")[1]):
        pytest.skip(f"the linker of {flags} is not installed")
    if "ibtplt" in flags and os.uname().machine != "x86_64":
        pytest.skip("only x86-64 has these stubs")
    Path("calls.c").write_text("".join(f"void {n}(void); void to_{n}(void) {{ {n}(); }}\n" for n in "abcdefgh"))
    run(compiler, "-O2", "-shared", "-fPIC", *flags.split(), "calls.c", "-o", "calls.so")
    listing = run("llvm-objdump", "-d", "--no-show-raw-insn", "calls.so")
    jumps = re.findall(r"<to_(\w)>:\n(?:.*(?:endbr64|bti).*\n)?.*\t(?:jmp|b)\t0x(\w+)", listing)
    assert len(jumps) == 8
    for extra in 0, 4:
        answers, _ = symbolize("calls.so", [int(target, 16) + extra for _, target in jumps])
        assert [name for name, _ in answers] == [f"{name}@plt" for name, _ in jumps]


@pytest.mark.parametrize("target", ["i686-linux", "powerpc64-linux", "aarch64_be-linux", "arm-linux-gnueabi"])
def test_other_word_sizes_and_byte_orders(target):
    Path("sum.c").write_text(
        "volatile int sink;\n"
        "static inline int inner(int x) { for (int i = 0; i < x; i++) sink += i * x; return sink; }\n"
        "int outer(int x) { return inner(x) + inner(sink); }\n"
    )
    run("clang", f"--target={target}", "-O2", "-g", "-fPIC", "-c", "sum.c")
    run("ld.lld", "-shared", "sum.o", "-o", "sum.so")
    assert_equals_llvm("sum.so")


@pytest.mark.parametrize("mangling", [[], ["-Csymbol-mangling-version=v0"]])
def test_rust(mangling):
    Path("sum.rs").write_text(
        "#![no_std]\n"
        "#[panic_handler] fn halt(_: &core::panic::PanicInfo) -> ! { loop {} }\n"
        "#[inline(never)] fn total(items: &[u32]) -> u32 { items.iter().map(|x| x % 7).fold(1, |a, b| a * 3 + b) }\n"
        "#[no_mangle] pub fn entry(items: &[u32]) -> u32 { total(items) + 1 }\n"
    )
    if not shutil.which("rustc") or subprocess.run(["rustc", "-V"], capture_output=True).returncode:
        pytest.skip("rustc is not installed")
    run("rustc", "-O", "-g", "-Cpanic=abort", "--crate-type=cdylib", *mangling, "sum.rs")
    assert_equals_llvm("libsum.so")
    assert "sum::total" in dict(symbolize("libsum.so", code_addresses("libsum.so"))[0])


def test_the_c_library():
    libc = run("gcc", "-print-file-name=libc.so.6").strip()
    if not Path("/", build_id_path(libc)).exists():
        pytest.skip("the C library's debug package is not installed")
    assert_equals_llvm(libc)
