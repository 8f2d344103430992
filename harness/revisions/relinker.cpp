#include "revisions/relinker.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>

#include "base/files.hpp"
#include "platform/elf.hpp"
#include "revisions/layout.hpp"

namespace harness::revisions {
namespace {

namespace fs = std::filesystem;

// Every case meets the same layouts, so they are kept, up to this.
constexpr std::uintmax_t most_kept = 1U << 30U;

// A command line may be too short for a large link.
std::string response_file(const Words& arguments) {
  std::string text;
  for (const std::string& word : arguments) {
    text += '"';
    for (const char c : word) text.append(c == '"' || c == '\\' ? 1 : 0, '\\') += c;
    text += "\"\n";
  }
  return text;
}

// Of the common linkers, gold and mold can't add to their own scripts.
Words layout_arguments(const fs::path& linker, const Words& sections, std::uint32_t seed,
                       const fs::path& file) {
  const std::string name = fs::canonical(linker).filename();
  if (name.ends_with("mold")) return {fmt::format("--shuffle-sections={}", seed)};
  if (name.ends_with("gold")) {
    base::write_file(file, fmt::format("{}\n", fmt::join(in_drawn_order(sections, seed), "\n")));
    return {"--section-ordering-file", file};
  }
  base::write_file(file, linker_script(sections, seed));
  return {"-T", file};
}

}  // namespace

Relinker::Relinker(fs::path checkout, std::vector<Link> links, fs::path scratch,
                   const platform::Guardian& guardian)
    : checkout_(std::move(checkout)),
      links_(std::move(links)),
      scratch_(std::move(scratch)),
      guardian_(guardian) {
  restore();
  fs::remove_all(scratch_);
}

Relinker::~Relinker() {
  try {
    restore();
    fs::remove_all(scratch_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next one tries again
  }
}

void Relinker::restore() const {
  const fs::path originals = scratch_ / "originals";
  if (!fs::exists(originals)) return;
  const fs::recursive_directory_iterator entries(originals);
  for (const fs::path& file : std::vector<fs::path>(begin(entries), end(entries))) {
    if (!fs::is_directory(file)) fs::rename(file, checkout_ / file.lexically_relative(originals));
  }
}

void Relinker::run(const Link& link, const Words& more, const fs::path& output) const {
  constexpr std::string_view lto_notes = "-plugin-opt=-fresolution=";  // a temporary file of GCC's
  Words arguments = link.arguments;
  for (std::string& word : arguments) {
    if (word.starts_with(lto_notes))
      word = std::string(lto_notes) + (scratch_ / "lto.res").string();
  }
  arguments.insert(arguments.end(), more.begin(), more.end());
  arguments.insert(arguments.end(), {"-o", output});
  base::write_file(scratch_ / "arguments", response_file(arguments));
  const Words command{link.linker, '@' + (scratch_ / "arguments").string()};
  const Finished finished =
      run_command({.command = in_folder(link.folder, command), .env = link.env}, guardian_);
  if (!finished.exit.is_clean())
    throw std::runtime_error("linking it again failed:\n" + last_lines(finished.errors, 4));
}

// A build may copy or rename what it has linked.
std::vector<const Link*> Relinker::links_that_may_have_made(const fs::path& file) const {
  constexpr std::size_t most_tried = 4;
  std::multimap<int, const Link*> by_rank;
  for (const Link& link : links_) {
    std::error_code gone;
    const std::uintmax_t size = fs::file_size(link.output, gone);
    if (link.output == file) {
      by_rank.emplace(0, &link);
    } else if (link.output.filename() == file.filename() || size == fs::file_size(file)) {
      by_rank.emplace(1, &link);
    } else if (gone) {
      by_rank.emplace(2, &link);
    }
  }
  std::vector<const Link*> links;
  for (const auto& [rank, link] : by_rank) {
    if (links.size() < most_tried) links.push_back(link);
  }
  return links;
}

// A link counts only if repeating it gives the same program, or a later step of the build, such as
// one that sets its library path, would be undone.
void Relinker::find_link(const fs::path& file, Target& target) const {
  const fs::path again = target.folder / "again", map = target.folder / "map";
  std::string why = "the build wasn't seen to link it";
  for (const Link* link : links_that_may_have_made(file)) {
    try {
      run(*link, {"-Map=" + map.string()}, again);
    } catch (const std::runtime_error& error) {
      why = error.what();
      continue;
    }
    const bool is_same = platform::loaded_bytes(again) == platform::loaded_bytes(file);
    fs::remove(again);
    if (is_same) {
      target.link = link;
      target.sections = code_sections(base::read_file(map));
      return;
    }
    why = "linking it again gives another file, as when a build changes it after the link";
  }
  throw std::runtime_error(why);
}

const std::optional<std::string>& Relinker::why_not(const fs::path& file) {
  const auto [entry, is_new] = targets_.try_emplace(file);
  Target& target = entry->second;
  if (!is_new) return target.failure;
  target.folder = scratch_ / std::to_string(targets_.size());
  try {
    fs::create_directories(target.folder);
    find_link(file, target);
    linked_with(target, 0);
  } catch (const std::runtime_error& error) {
    target.failure = error.what();
  }
  return target.failure;
}

fs::path Relinker::linked_with(const Target& target, std::uint32_t seed) {
  fs::path file = target.folder / std::to_string(seed);
  if (fs::exists(file)) return file;
  const fs::path draft = target.folder / "draft";
  run(*target.link,
      layout_arguments(target.link->linker, target.sections, seed, target.folder / "order"), draft);
  fs::rename(draft, file);
  kept_bytes_ += fs::file_size(file);
  return file;
}

void Relinker::lay_out(const fs::path& file, std::uint32_t seed) {
  const fs::path linked = linked_with(targets_.at(file), seed);
  const fs::path original = scratch_ / "originals" / file.lexically_relative(checkout_);
  if (!fs::exists(original)) {
    fs::create_directories(original.parent_path());
    fs::rename(file, original);
  }
  fs::remove(file);
  fs::create_hard_link(linked, file);
  if (kept_bytes_ <= most_kept) return;
  kept_bytes_ -= fs::file_size(linked);
  fs::remove(linked);
}

}  // namespace harness::revisions
