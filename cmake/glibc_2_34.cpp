// GCC 12's static runtime calls two functions that are newer than glibc 2.34, the C library of RHEL 9 and Amazon Linux
// 2023. Release builds send those calls here, with the linker's --wrap.
#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <span>

namespace {

struct FrameSearch {
  ElfW(Addr) address = 0;
  ElfW(Addr) frame_table = 0;
};

int visit_loaded_object(dl_phdr_info* object, std::size_t /*size*/, void* data) {
  FrameSearch& search = *static_cast<FrameSearch*>(data);
  bool holds_address = false;
  search.frame_table = 0;
  for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    const ElfW(Addr) start = object->dlpi_addr + segment.p_vaddr;
    if (segment.p_type == PT_LOAD && search.address - start < segment.p_memsz) holds_address = true;
    if (segment.p_type == PT_GNU_EH_FRAME) search.frame_table = start;
  }
  return holds_address ? 1 : 0;
}

}  // namespace

// For unwinding an exception, which on amd64 and arm64 reads only `dlfo_eh_frame`.
extern "C" int __wrap__dl_find_object(void* address, dl_find_object* result) {
  FrameSearch search{reinterpret_cast<ElfW(Addr)>(address)};
  if (dl_iterate_phdr(visit_loaded_object, &search) == 0) return -1;
  *result = {};
  result->dlfo_eh_frame = reinterpret_cast<void*>(search.frame_table);
  return 0;
}

// For std::random_device.
extern "C" std::uint32_t __wrap_arc4random() {
  std::uint32_t value = 0;
  if (getentropy(&value, sizeof value) != 0) std::abort();
  return value;
}
