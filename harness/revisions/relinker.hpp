// Links a build's programs and libraries again, with their functions in other places, and puts
// those where the build put its own.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "revisions/build_record.hpp"

namespace harness::revisions {

class Relinker {
 public:
  // `scratch` is on the checkout's file system. What a killed run left there is put back.
  Relinker(std::filesystem::path checkout, std::vector<Link> links, std::filesystem::path scratch,
           const platform::Guardian& guardian);
  Relinker(const Relinker&) = delete;
  Relinker& operator=(const Relinker&) = delete;
  ~Relinker();

  [[nodiscard]] const std::filesystem::path& checkout() const { return checkout_; }

  // Why a file of the checkout can't be relinked, or nothing once that has been shown to work.
  const std::optional<std::string>& why_not(const std::filesystem::path& file);

  // Throws std::runtime_error if the linker fails.
  void lay_out(const std::filesystem::path& file, std::uint32_t seed);

  // Puts the build's own files back.
  void restore() const;

 private:
  struct Target {
    std::filesystem::path folder;  // of its layouts
    const Link* link = nullptr;
    std::vector<std::string> sections;
    std::optional<std::string> failure;
  };

  [[nodiscard]] std::vector<const Link*> links_that_may_have_made(
      const std::filesystem::path& file) const;
  void find_link(const std::filesystem::path& file, Target& target) const;
  void run(const Link& link, const Words& more, const std::filesystem::path& output) const;
  std::filesystem::path linked_with(const Target& target, std::uint32_t seed);

  std::filesystem::path checkout_;
  std::vector<Link> links_;
  std::filesystem::path scratch_;
  const platform::Guardian& guardian_;
  std::map<std::filesystem::path, Target> targets_;
  std::uintmax_t kept_bytes_ = 0;
};

}  // namespace harness::revisions
