#include "execute/sbatch_options.hpp"

#include <fmt/format.h>

#include <array>
#include <stdexcept>
#include <string_view>

#include "base/programs.hpp"

namespace harness::execute {
namespace {

struct Reserved {
  std::string_view name;
  std::string_view letter;
  std::string_view why;
};

constexpr auto reserved = std::to_array<Reserved>({
    {"--array", "-a", "--shards sets the array's size"},
    {"--chdir", "-D", "the jobs run in the current folder"},
    {"--wrap", "", "the harness writes the batch script; it has a --wrap of its own"},
    {"--wait", "-W", "the harness does the waiting"},
    {"--quiet", "-Q", "the harness needs the job's id"},
    {"--test-only", "", "it would start no job"},
});

}  // namespace

std::vector<std::string> read_sbatch_options(const std::vector<std::string>& texts) {
  std::vector<std::string> words;
  for (const std::string& text : texts) {
    const auto more = base::split_words(text, /*has_escapes=*/false);
    if (!more) throw std::invalid_argument("--sbatch: a quote is never closed in: " + text);
    words.insert(words.end(), more->begin(), more->end());
  }
  bool may_be_value = false;
  for (const std::string& word : words) {
    // sbatch would take a stray word for the script.
    if (word == "--" || (!word.starts_with('-') && !may_be_value)) {
      throw std::invalid_argument(fmt::format(
          "--sbatch: '{}' isn't an option; write them as in --sbatch '--partition=gpu'", word));
    }
    may_be_value = word.starts_with('-') && word.find('=') == std::string::npos;
    for (const auto& [name, letter, why] : reserved) {
      if (word.substr(0, word.find('=')) == name || (!letter.empty() && word.starts_with(letter)))
        throw std::invalid_argument(fmt::format("--sbatch can't take {}: {}", name, why));
    }
  }
  return words;
}

}  // namespace harness::execute
