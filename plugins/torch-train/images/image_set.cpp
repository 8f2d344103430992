#include "image_set.hpp"

#include <fmt/format.h>
#include <harness/plugin.hpp>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>
#include <sstream>

#include "base/encoding.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "base/yaml_hint.hpp"
#include "files/files.hpp"

namespace torch_train {
namespace {

namespace fs = std::filesystem;
using harness::Error;
using harness::base::lower_case;
using harness::base::trim;

constexpr std::size_t most_description_mib = 1;
constexpr std::size_t most_list_mib = 256;
// Aliases can repeat a path without end.
constexpr std::size_t most_sources = 1000;
constexpr std::size_t longest_path = 4096;

// As UTF-8, with \n for any line end.
std::string read_text(const fs::path& file, std::size_t most_mib) {
  std::string text = harness::files::read_text(file, most_mib);
  if (text.find('\0') != std::string::npos)
    throw Error(file.string() + " isn't a text file; save it as UTF-8 or UTF-16");
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  return text;
}

// A path that isn't there as written may have been written on Windows.
fs::path resolve(std::string text, const fs::path& folder) {
  std::error_code absent;
  if (text.find('\\') != std::string::npos && !exists(folder / text, absent))
    std::ranges::replace(text, '\\', '/');
  return harness::base::resolve_path(text, folder).lexically_normal();
}

// To follow the news that `path` is missing.
std::string encoding_hint(const fs::path& path) {
  const std::string& name = path.native();
  if (harness::base::only_utf8(name) != name)
    return "; its name isn't UTF-8, so save the file that names it as UTF-8";
  const bool is_ascii = std::ranges::all_of(name, [](unsigned char byte) { return byte < 0x80; });
  return is_ascii ? "" : "; macOS and Linux may encode an accent differently, so copy the name";
}

YAML::Node parse(const fs::path& file) {
  const std::string text = read_text(file, most_description_mib);
  const auto error_at = [&](const YAML::Mark& mark, const std::string& why) {
    return Error(fmt::format("{}:{}: {}", file.string(), mark.line + 1, why));
  };
  try {
    return YAML::Load(text);
  } catch (const YAML::DeepRecursion& error) {
    throw error_at(error.mark, "it is nested too deeply");
  } catch (const YAML::Exception& error) {
    throw error_at(
        error.mark,
        error.msg +
            harness::base::yaml_syntax_hint(text, error.mark.line, error.mark.column).value_or(""));
  }
}

class Reader {
 public:
  explicit Reader(const fs::path& file) : set_{file}, root_(parse(file)) {}

  ImageSet read() {
    if (!root_.IsMap()) refuse(root_, "it must be a map, with 'train' and 'names'");
    read_train();
    if (const YAML::Node folder = find("masks_dir"); !folder.IsNull())
      set_.masks_dir = resolve(text_of(folder, "masks_dir"), {});
    const YAML::Node names = required("names");
    if (names.IsScalar() || names.size() == 0 || names.size() > ignored_label)
      refuse(names, "'names' must list from 1 to 255 classes");
    set_.classes = std::max(2, static_cast<int>(names.size()));  // a lone class has a background
    read_mapping();
    return set_;
  }

 private:
  [[noreturn]] void refuse(const YAML::Node& node, const std::string& why) const {
    throw Error(
        fmt::format("{}:{}: {}", set_.file.string(), std::max(0, node.Mark().line) + 1, why));
  }

  // The value of `key` in any letter case, or null.
  [[nodiscard]] YAML::Node find(std::string_view key) const {
    std::optional<YAML::Node> found;
    for (const auto& entry : root_) {
      const std::string& name = entry.first.Scalar();
      if (name.size() != key.size() || lower_case(name) != key) continue;
      if (found) refuse(entry.first, fmt::format("'{}' is given twice; keep one of them", key));
      found.emplace(entry.second);
    }
    return found.value_or(YAML::Node());
  }

  [[nodiscard]] YAML::Node required(const char* key) const {
    const YAML::Node node = find(key);
    if (node.IsNull()) refuse(root_, fmt::format("it has no '{}'", key));
    return node;
  }

  std::string text_of(const YAML::Node& node, const char* key) const {
    if (!node.IsScalar() || node.Scalar().size() > longest_path)
      refuse(node, fmt::format("'{}' must be a path, of at most {} bytes", key, longest_path));
    return node.Scalar();
  }

  void read_train() {
    fs::path folder = set_.file.parent_path();
    if (const YAML::Node given = find("path"); !given.IsNull()) {
      const std::string path = text_of(given, "path");
      // A file that was moved into its dataset still names that folder.
      if (folder.filename() != path || exists(resolve(path, folder)))
        folder = resolve(path, folder);
    }
    const YAML::Node train = required("train");
    if (!train.IsSequence()) return set_.train.push_back(resolve(text_of(train, "train"), folder));
    if (train.size() > most_sources) {
      refuse(train, fmt::format("'train' may have {} paths; list the images in a text file",
                                most_sources));
    }
    for (const YAML::Node& one : train)
      set_.train.push_back(resolve(text_of(one, "train"), folder));
  }

  void read_mapping() {
    std::iota(set_.label_of.begin(), set_.label_of.end(), 0);
    const YAML::Node mapping = find("label_mapping");
    if (mapping.IsNull()) return;
    if (!mapping.IsMap()) refuse(mapping, "'label_mapping' must map a mask's values to classes");
    for (const auto& entry : mapping) {
      const auto from = harness::base::parse_int(entry.first.Scalar());
      const bool is_ignored =
          entry.second.IsNull() || lower_case(entry.second.Scalar()) == "ignore_label";
      const auto to = is_ignored ? std::optional<std::int64_t>(ignored_label)
                                 : harness::base::parse_int(entry.second.Scalar());
      if (!from || !to || *to < 0 || (*to >= set_.classes && *to != ignored_label)) {
        refuse(entry.first, fmt::format("'label_mapping' must map whole numbers to ignore_label or "
                                        "a class from 0 to {}",
                                        set_.classes - 1));
      }
      if (*from >= 0 && *from <= ignored_label)
        set_.label_of.at(*from) = static_cast<std::uint8_t>(*to);
    }
  }

  ImageSet set_;
  const YAML::Node root_;
};

bool is_image(const fs::path& file) {
  constexpr auto known =
      std::to_array<std::string_view>({".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"});
  return !file.filename().native().starts_with('.') &&
         std::ranges::count(known, lower_case(file.extension().string())) > 0;
}

void for_each_image(const fs::path& source, const std::function<void(const fs::path&)>& visit) {
  if (is_directory(source)) {
    std::vector<fs::path> images;
    for (const auto& entry : fs::recursive_directory_iterator(
             source, fs::directory_options::follow_directory_symlink)) {
      if (is_image(entry.path()) && !entry.is_directory()) images.push_back(entry.path());
    }
    std::ranges::sort(images);
    for (const fs::path& image : images) visit(image);
    return;
  }
  std::istringstream lines(read_text(source, most_list_mib));
  for (std::string line; std::getline(lines, line);) {
    if (line.size() > longest_path)
      throw Error(source.string() + " has a line that is too long for a path; give one to a line");
    if (const std::string name(trim(line)); !name.empty())
      visit(resolve(name, source.parent_path()));
  }
}

fs::path mask_of(const fs::path& image, const std::string& masks_dir) {
  const std::string folder = "/images/";
  std::size_t at = image.native().rfind(folder);
  if (at == std::string::npos) at = lower_case(image.native()).rfind(folder);
  if (at == std::string::npos)
    throw Error(image.string() + " isn't under a folder named images, so its mask can't be found");
  fs::path mask = fs::path(image.native().substr(0, at + 1)) / masks_dir /
                  image.native().substr(at + folder.size());
  for (const char* extension : {".png", ".PNG"}) {
    if (exists(mask.replace_extension(extension))) return mask;
  }
  throw Error(fmt::format("the mask {} of {} is missing", mask.replace_extension(".png").string(),
                          image.string()));
}

}  // namespace

ImageSet read_image_set(const fs::path& file) { return Reader(file).read(); }

std::vector<ImageFiles> list_files(const ImageSet& set) {
  std::vector<ImageFiles> files;
  for (const fs::path& source : set.train) {
    if (!exists(source)) {
      throw Error(fmt::format("{}: 'train' is {}, which doesn't exist{}", set.file.string(),
                              source.string(), encoding_hint(source)));
    }
    for_each_image(source, [&](const fs::path& image) {
      if (!exists(image))
        throw Error("the image " + image.string() + " is missing" + encoding_hint(image));
      files.push_back({image, mask_of(image, set.masks_dir)});
    });
  }
  if (files.empty()) throw Error(set.file.string() + ": 'train' holds no images");
  return files;
}

harness_status count_classes(harness_context* context, int* count) {
  return harness::detail::guard(
      context, [&] { *count = read_image_set(harness::Context(context).path("data")).classes; });
}

}  // namespace torch_train
