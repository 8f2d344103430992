#include "suite/document.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <system_error>

#include "base/encoding.hpp"
#include "base/files.hpp"
#include "base/paths.hpp"
#include "suite/size_limit.hpp"
#include "suite/yaml.hpp"

namespace harness::suite {
namespace {

namespace fs = std::filesystem;
using Kind = Node::Kind;

constexpr std::size_t max_file_size = 16U << 20U;

// `include`, `plugin_path` and `share` take one item as well as a list.
Node as_list(Node node) {
  if (!node.is(Kind::scalar)) return node;
  Node list{.kind = Kind::list, .place = node.place, .key = node.key, .key_place = node.key_place};
  list.children.push_back(std::move(node));
  return list;
}

// Besides those that start with x-.
const Names& document_keys() {
  static const Names keys{"name",      "title",  "include",  "vars",       "plugin_path",
                          "env",       "python", "defaults", "benchmarks", "analyzers",
                          "reporters", "build",  "share"};
  return keys;
}

class Reader {
 public:
  explicit Reader(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  Node read_all(const fs::path& file) {
    read(file, option_place(file.string()));
    return std::move(merged_);
  }

 private:
  // `label` is the file's path from the current folder, as messages show it.
  void read(const fs::path& label, const Place& named_at) {
    const fs::path file = base::resolve_path(label.string(), fs::current_path());
    std::error_code unreadable;
    const fs::path identity = fs::weakly_canonical(file, unreadable);
    if (std::ranges::count(reading_, identity) > 0 || reading_.size() == max_depth) {
      diagnostics_.add(named_at,
                       fmt::format("'{}' includes itself, or includes go more than {} deep; "
                                   "remove one of them",
                                   label.string(), max_depth));
      return;
    }
    if (!already_read_.insert(identity).second) return;

    Node root = parse(file, label, named_at);
    if (!root.is(Kind::map)) {
      if (reading_.empty()) merged_.kind = Kind::invalid;
      return;
    }
    std::erase_if(root.children, [](const Node& child) { return child.key.starts_with("x-"); });
    size_limit_.add(named_at, root);
    diagnostics_.check_keys(root, document_keys(), "the suite");
    reading_.push_back(identity);
    read_includes(as_list(root["include"]), label.parent_path());
    reading_.pop_back();
    merge(root, reading_.empty());
  }

  Node parse(const fs::path& file, const fs::path& label, const Place& named_at) {
    std::string text;
    try {
      text = base::to_utf8(base::read_file(file, max_file_size));
    } catch (const std::system_error& error) {
      std::string message = error.what();
      if (error.code() == std::errc::file_too_large)
        message += fmt::format("; a suite's file may have {} MiB", max_file_size >> 20U);
      diagnostics_.add(named_at, std::move(message));
      return {};
    }
    // YAML takes a lone carriage return as a line break, but yaml-cpp doesn't. Text with zero bytes
    // is left alone: yaml-cpp knows UTF-16 with no mark by its first character, and decodes it.
    const bool is_utf8 = text.find('\0') == std::string::npos;
    for (std::size_t at = 0; is_utf8 && at < text.size(); ++at) {
      if (text[at] == '\r' && text[at + 1] != '\n') text[at] = '\n';
    }
    const auto source = std::make_shared<Source>(Source{label.string(), file.parent_path(), true});
    Node root = parse_yaml(text, source, diagnostics_);
    if (!root.is(Kind::map))
      diagnostics_.wrong_type(root, label.string(), "a map with keys such as 'benchmarks'");
    return root;
  }

  void read_includes(const Node& includes, const fs::path& label_folder) {
    if (!diagnostics_.expect(includes, Kind::list, "include")) return;
    for (const Node& item : includes.children) {
      if (!diagnostics_.expect(item, Kind::scalar, "include")) continue;
      if (diagnostics_.expect_file(item,
                                   base::resolve_path(item.text, item.place.source->folder))) {
        read(base::resolve_path(item.text, label_folder), item.place);
      }
    }
  }

  void merge(const Node& root, bool is_main) {
    merged_.place = root.place;
    for (const Node& written : root.children) {
      const std::string& key = written.key;
      if (written.is(Kind::null) || (!is_main && (key == "name" || key == "title"))) continue;
      const bool has_paths = key == "plugin_path" || key == "share";
      const Node child = has_paths ? as_list(written) : written;
      const bool adds_up = key == "benchmarks" || key == "analyzers" || has_paths;
      const bool merges = key == "vars" || key == "defaults" || key == "env";
      if ((adds_up || merges) && !diagnostics_.expect(child, adds_up ? Kind::list : Kind::map, key))
        continue;

      Node* earlier = merged_.find(key);
      if (earlier == nullptr) {
        merged_.children.push_back(child);
      } else if (adds_up) {
        // The including file's folders are searched first.
        auto& items = earlier->children;
        items.insert(key == "plugin_path" ? items.begin() : items.end(), child.children.begin(),
                     child.children.end());
      } else {
        earlier->overlay(child);
      }
    }
  }

  Diagnostics& diagnostics_;
  SizeLimit size_limit_{"a suite's files", diagnostics_};
  Node merged_{.kind = Kind::map};
  std::vector<fs::path> reading_;
  std::set<fs::path> already_read_;
};

}  // namespace

Node read_document(const fs::path& file, Diagnostics& diagnostics) {
  return Reader(diagnostics).read_all(file);
}

}  // namespace harness::suite
