// A parameter's declared type, such as "map<list<int>>" or "string|list<string>".
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace harness::suite {

struct ParamType {
  enum class Kind : std::uint8_t {
    boolean,
    integer,
    real,
    string,
    path,
    output,
    source,
    command,
    duration,
    any,
    list,
    map,
    either
  };

  Kind kind = Kind::any;
  std::vector<ParamType> inner;  // a list's or map's element, or the alternatives

  static std::optional<ParamType> parse(std::string_view spelling);

  [[nodiscard]] bool takes_list() const;

  // For messages: "a list of whole numbers".
  [[nodiscard]] std::string describe(bool plural = false) const;
};

}  // namespace harness::suite
