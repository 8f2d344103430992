#include "revisions/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/hash.hpp"

namespace harness::revisions {
namespace {

std::uint64_t drawn_for(const std::string& name, std::uint32_t seed) {
  return std::stoull(base::sha256(fmt::format("{} {}", seed, name)).substr(0, 16), nullptr, 16);
}

}  // namespace

std::vector<std::string> code_sections(std::string_view map) {
  constexpr std::string_view prefix = ".text.";
  constexpr std::string_view letters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$";
  std::set<std::string> names;
  for (std::size_t at = map.find(prefix); at != std::string_view::npos;) {
    const std::size_t end = map.find_first_not_of(letters, at);
    const std::string_view name = map.substr(at, end - at);
    // One that ends in a dot is the start of a pattern in the linker's own script.
    if (!name.ends_with('.') && !name.starts_with(".text.unlikely")) names.emplace(name);
    at = map.find(prefix, end);
  }
  return {names.begin(), names.end()};
}

std::vector<std::string> in_drawn_order(std::vector<std::string> sections, std::uint32_t seed) {
  std::set<std::pair<std::uint64_t, std::string>> drawn;
  for (const std::string& name : sections) drawn.emplace(drawn_for(name, seed), name);
  std::ranges::transform(drawn, sections.begin(), [](const auto& one) { return one.second; });
  return sections;
}

std::string linker_script(const std::vector<std::string>& sections, std::uint32_t seed) {
  constexpr std::uint64_t cache_line = 64, page = 4096;
  // GNU ld holds every section against every line. Taking these out moves all the others too.
  constexpr std::size_t most_placed = 2000;
  std::vector<std::string> placed = in_drawn_order(sections, seed);
  placed.resize(std::min(placed.size(), most_placed));

  const auto gap = [&](const std::string& name, std::uint64_t below) {
    return fmt::format("  . = ALIGN({}); . += {};", cache_line, drawn_for(name, seed) % below);
  };
  std::string script = "SECTIONS { .text.shuffled : {\n" + gap("first", page) + '\n';
  for (const std::string& name : placed)
    script += fmt::format("{} *({})\n", gap(name, cache_line), name);
  return script + gap("last", cache_line) + "\n} } INSERT BEFORE .text;\n";
}

}  // namespace harness::revisions
