#include "base/encoding.hpp"

#include <boost/locale/utf.hpp>
#include <rapidjson/encodedstream.h>
#include <rapidjson/stringbuffer.h>

namespace harness::base {

std::string to_utf8(std::string bytes) {
  rapidjson::MemoryStream raw(bytes.data(), bytes.size());
  rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> input(raw);
  // Not transcoded, so that a file name in a legacy encoding keeps its bytes.
  if (input.GetType() == rapidjson::kUTF8) return bytes.erase(0, input.HasBOM() ? 3 : 0);
  rapidjson::StringBuffer text;
  using Transcoder = rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>;
  while (input.Peek() != 0 || raw.Tell() < bytes.size()) Transcoder::Transcode(input, text);
  return {text.GetString(), text.GetSize()};
}

std::string only_utf8(const std::string& text) {
  namespace utf = boost::locale::utf;
  std::string valid;
  for (auto at = text.begin(); at != text.end();) {
    auto next = at;
    const utf::code_point point = utf::utf_traits<char>::decode(next, text.end());
    if (point == utf::illegal || point == utf::incomplete) {
      valid += "\ufffd";
      ++at;  // the bytes after it may be good
    } else {
      valid.append(at, next);
      at = next;
    }
  }
  return valid;
}

}  // namespace harness::base
