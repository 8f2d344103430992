// Whether each of two checkouts really runs its own code.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "gate/both.hpp"
#include "host/installation.hpp"
#include "platform/load_record.hpp"

namespace harness::revisions {

class Checkouts {
 public:
  // The checkouts are what is left of the suites' folders without their common ending.
  Checkouts(const gate::Both<std::filesystem::path>& suite_files, const host::Installation& own);

  // Says how a side ran code that isn't its own, going by what one case loaded. `is_alike` is
  // whether the case has the same settings on both, so that only its code could differ.
  std::optional<std::string> find_mix_up(const gate::Both<platform::Files>& loaded, bool is_alike);

  [[nodiscard]] bool run_nothing_of_their_own(const gate::Both<platform::Files>& loaded) const;

 private:
  using Index = std::multimap<std::filesystem::path, std::filesystem::path>;  // by file name

  [[nodiscard]] std::optional<std::size_t> owner_of(const std::filesystem::path& file) const;
  [[nodiscard]] std::optional<std::string> borrowed(std::size_t side, const platform::Files& loaded,
                                                    bool is_alike) const;
  std::optional<std::string> shadowing(const std::filesystem::path& file,
                                       const gate::Both<platform::Files>& loaded);
  std::optional<std::string> copied(std::size_t side, const std::filesystem::path& file,
                                    const gate::Both<platform::Files>& loaded);
  std::optional<std::filesystem::path> copy_of(const std::filesystem::path& file, std::size_t side);
  [[nodiscard]] bool is_installed(const std::filesystem::path& file) const;

  bool are_two_ = false;
  gate::Both<std::filesystem::path> roots_;
  std::filesystem::path harness_;  // the folder of the worker and the bundled plugins
  gate::Both<std::optional<Index>> indexes_;
};

}  // namespace harness::revisions
