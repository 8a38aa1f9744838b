"""What can be told about the macOS archives in dist/ without running them. `./dev package` runs these."""
import hashlib
import re
import struct
import subprocess

import pytest

from lab.archives import install, packaged
from lab.plugin import ROOT

LOWEST_MACOS = "13.0"
# The plugin asks for no more than libcurl 7.73 has. These are the families of functions that came later.
NEWER_LIBCURL = re.compile(r"_curl_(easy_(header|nextheader)|url_strerror|ws_|global_trace|multi_get_handles)")


class MachO:
    def __init__(self, arch, path):
        self.arch, self.path, self.bytes = arch, path, path.read_bytes()

    def dump(self, *flags):
        return subprocess.check_output(["llvm-objdump", "--macho", *flags, self.path], text=True)

    def load_command(self, name):
        """The fields of the first load command of this name."""
        text = next(part for part in self.dump("--private-headers").split("Load command") if f"cmd {name}\n" in part)
        return dict(re.findall(r"^ *(\w+) (\S+)$", text, re.MULTILINE))


@pytest.fixture(scope="module", params=packaged("darwin"))
def program(request, real_krew, tmp_path_factory):
    return MachO(request.param, install("darwin", request.param, tmp_path_factory.mktemp("krew")))


def test_it_is_an_executable_for_its_architecture_and_the_lowest_macos(program):
    header = set(program.dump("--private-header").splitlines()[-1].split())
    assert {"MH_MAGIC_64", {"amd64": "X86_64", "arm64": "ARM64"}[program.arch], "EXECUTE", "PIE"} <= header
    build = program.load_command("LC_BUILD_VERSION")
    assert (build["platform"], build["minos"]) == ("macos", LOWEST_MACOS)
    assert bytes(ROOT) not in program.bytes


def test_it_loads_only_libraries_of_macos(program):
    libraries = re.findall(r"^\t(\S+)", program.dump("--dylibs-used"), re.MULTILINE)
    assert sorted(libraries) == ["/usr/lib/libSystem.B.dylib", "/usr/lib/libcurl.4.dylib"]
    assert "LC_RPATH" not in program.dump("--private-headers")


def test_each_undefined_symbol_was_found_in_one_of_them(program):
    assert {"NOUNDEFS", "TWOLEVEL"} <= set(program.dump("--private-header").split())
    imports = subprocess.check_output(["llvm-nm", "-m", "--undefined-only", program.path], text=True).splitlines()
    assert any("_curl_multi_poll" in line for line in imports)
    for line in imports:
        assert line.endswith("(from libcurl)" if " _curl_" in line else "(from libSystem)"), line
        assert not NEWER_LIBCURL.search(line)


def test_the_tables_that_unwind_an_exception_agree(program):
    """Every error message is an exception. The encodings are those of <mach-o/compact_unwind_encoding.h>."""
    text_segment, refers_to_dwarf = 0x100000000, {"amd64": 4, "arm64": 3}[program.arch]
    frames = subprocess.check_output(["llvm-dwarfdump", "--eh-frame", program.path], text=True)
    function_of_frame = {int(offset, 16): int(start, 16)
                         for offset, start in re.findall(r"^(\w+) .* FDE .* pc=(\w+)", frames, re.MULTILINE)}
    index = program.dump("--unwind-info")
    entries = re.findall(r"function offset=(\w+), encoding\S*=(\w+)", index)
    assert len(entries) > 1000 and "personality[1]" in index
    for function, encoding in ((int(function, 16), int(encoding, 16)) for function, encoding in entries):
        if encoding >> 24 & 0xf == refers_to_dwarf:
            assert function_of_frame[encoding & 0xffffff] == text_segment + function


def test_on_arm64_its_signature_covers_every_page(program):
    """Apple silicon runs nothing unsigned. The layout is that of CS_SuperBlob and CS_CodeDirectory in XNU."""
    if program.arch != "arm64":
        pytest.skip("Intel Macs run unsigned programs")
    command = program.load_command("LC_CODE_SIGNATURE")
    code, signature = program.bytes[:int(command["dataoff"])], program.bytes[int(command["dataoff"]):]
    magic, _length, _count, first_kind, first_offset = struct.unpack_from(">5I", signature)
    assert (magic, first_kind, len(signature)) == (0xfade0cc0, 0, int(command["datasize"]))
    directory = signature[first_offset:]
    magic, _length, _version, flags, hashes_at, _name_at, _special, pages, limit = struct.unpack_from(">9I", directory)
    is_ad_hoc, page_size = bool(flags & 2), 2 ** directory[39]
    assert (magic, is_ad_hoc, limit) == (0xfade0c02, True, len(code))
    hashes = [hashlib.sha256(code[at:at + page_size]).digest() for at in range(0, len(code), page_size)]
    assert directory[hashes_at:hashes_at + 32 * pages] == b"".join(hashes)
