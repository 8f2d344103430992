#pragma once

#include <string>

namespace harness::base {

// A text file's content as UTF-8 with no byte order mark. RapidJSON tells UTF-8, UTF-16 and UTF-32
// apart, by the mark or by the zero bytes in the first two characters (RFC 4627, section 3).
std::string to_utf8(std::string bytes);

// With U+FFFD for each byte that isn't UTF-8.
std::string only_utf8(const std::string& text);

}  // namespace harness::base
