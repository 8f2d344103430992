#include "platform/elf.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>

#include "base/files.hpp"

#ifdef __linux__
#include <elf.h>
#endif

namespace harness::platform {

bool is_native_code(const std::filesystem::path& file) {
  std::string start(4, '\0');
  std::error_code unreadable;
  if (is_regular_file(file, unreadable)) std::ifstream(file).read(start.data(), std::ssize(start));
  return start == "\177ELF";
}

std::string loaded_bytes(const std::filesystem::path& file) {
  std::string bytes = base::read_file(file);
#ifdef __linux__
  Elf64_Ehdr header{};
  if (bytes.size() < sizeof header || bytes[EI_CLASS] != ELFCLASS64) return bytes;
  std::memcpy(&header, bytes.data(), sizeof header);
  const std::size_t table_size = header.e_phnum * sizeof(Elf64_Phdr);
  if (header.e_phoff > bytes.size() || table_size > bytes.size() - header.e_phoff) return bytes;
  std::fill_n(bytes.begin(), sizeof header, '\0');  // it is mapped too, and says where sections are
  std::string loaded;
  for (std::size_t at = 0; at < table_size; at += sizeof(Elf64_Phdr)) {
    Elf64_Phdr segment{};
    std::memcpy(&segment, &bytes[header.e_phoff + at], sizeof segment);
    if (segment.p_type == PT_LOAD && segment.p_offset <= bytes.size())
      loaded.append(bytes, segment.p_offset, segment.p_filesz);
  }
  return loaded;
#else
  return bytes;
#endif
}

}  // namespace harness::platform
