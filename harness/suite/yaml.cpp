#include "suite/yaml.hpp"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <utility>

#include "base/yaml_hint.hpp"
#include "suite/size_limit.hpp"

namespace harness::suite {
namespace {

using Kind = Node::Kind;

constexpr std::size_t max_marks = 2 * max_nodes;

// Builds from the parser's events. yaml-cpp's own tree would hide duplicate keys, and leaves merge
// keys unresolved.
class Builder final : public YAML::EventHandler {
 public:
  Builder(std::shared_ptr<const Source> source, Diagnostics& diagnostics)
      : source_(std::move(source)), diagnostics_(diagnostics) {}

  Node take() { return std::move(root_); }
  [[nodiscard]] Place place(const YAML::Mark& mark) const {
    return {source_, std::max(mark.line, 0) + 1, std::max(mark.column, 0) + 1};
  }

  [[nodiscard]] Place last_place() const { return place(last_mark_); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(counted({.place = place(mark)}, mark), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto target = anchors_.find(anchor);
    if (target == anchors_.end()) {
      throw YAML::ParserException(mark, "this alias stands inside the value that it names");
    }
    add(counted(target->second, mark), YAML::NullAnchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    check_tag(mark, tag);
    if (text.find('\0') != std::string::npos)
      throw YAML::ParserException(mark, "text can't hold a NUL");
    const bool quoted = tag == "!" || tag.ends_with(":str");
    add(counted({.kind = Kind::scalar, .place = place(mark), .text = text, .quoted = quoted}, mark),
        anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Kind::list, mark, tag, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Kind::map, mark, tag, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    Node node;
    YAML::anchor_t anchor;
    std::optional<Node> key;
    std::map<std::string, int> key_lines;
    std::vector<Node> merged;
  };

  Node counted(const Node& node, const YAML::Mark& mark) {
    last_mark_ = mark;
    if (!extent_.add(node, open_.size())) {
      throw YAML::ParserException(
          mark,
          fmt::format("too large: with its aliases expanded, a file may hold {} values and {} "
                      "MiB of text, {} levels deep",
                      max_nodes, max_text >> 20U, max_depth));
    }
    return node;
  }

  void check_tag(const YAML::Mark& mark, const std::string& tag) {
    if (tag.size() > 1 && !tag.starts_with("tag:yaml.org,2002:")) {
      diagnostics_.add(place(mark),
                       fmt::format("unknown tag '{}'; put text that starts with ! in quotes", tag));
    }
  }

  void open(Kind kind, const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor) {
    check_tag(mark, tag);
    open_.push_back({counted({.kind = kind, .place = place(mark)}, mark), anchor});
  }

  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    // A map's own keys win over merged ones, and an earlier merged map over a later.
    for (Node& other : done.merged) {
      if (!other.is(Kind::map)) {
        diagnostics_.wrong_type(other, "<<", "a map or a list of maps");
        continue;
      }
      for (Node& child : other.children) {
        if (done.key_lines.emplace(child.key, 0).second)
          done.node.children.push_back(std::move(child));
      }
    }
    add(std::move(done.node), done.anchor);
  }

  void add(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      anchored_.add(node.place, node);
      anchors_[anchor] = node;
    }
    if (open_.empty()) {
      root_ = std::move(node);
    } else if (Open& parent = open_.back(); parent.node.is(Kind::list)) {
      parent.node.children.push_back(std::move(node));
    } else if (!parent.key) {
      parent.key = std::move(node);
    } else {
      add_member(parent, *parent.key, std::move(node));
      parent.key.reset();
    }
  }

  void add_member(Open& map, const Node& key, Node node) {
    if (!key.is(Kind::scalar)) {
      diagnostics_.add(key.place, "a key must be text; put it in quotes");
      return;
    }
    const auto [earlier, is_new] = map.key_lines.emplace(key.text, key.place.line);
    if (!is_new) {
      diagnostics_.add(key.place,
                       fmt::format("duplicate key '{}', first given on line {}; keep one of them",
                                   key.text, earlier->second));
    } else if (key.text != "<<" || key.quoted) {
      if (node.is(Kind::null)) node.place = key.place;  // else that of whatever follows
      node.key = key.text;
      node.key_place = key.place;
      map.node.children.push_back(std::move(node));
    } else if (node.is(Kind::list)) {
      map.merged = std::move(node.children);
    } else {
      map.merged.push_back(std::move(node));
    }
  }

  std::shared_ptr<const Source> source_;
  Diagnostics& diagnostics_;
  Node root_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  SizeLimit anchored_{"a file's anchors", diagnostics_};
  Extent extent_;
  YAML::Mark last_mark_;
};

std::string syntax_hint(const std::string& text, const YAML::Mark& mark, bool is_file) {
  return base::yaml_syntax_hint(text, mark.line, mark.column)
      .value_or(is_file ? "; check the indentation, brackets and quotes here and on the line before"
                        : "; the value is YAML, so put text like this in quotes");
}

}  // namespace

bool Extent::add(const Node& node, std::size_t at) {
  ++nodes;
  text += node.text.size() + node.key.size();
  depth = std::max(depth, at);
  return nodes <= max_nodes && text <= max_text && depth <= max_depth &&
         std::ranges::all_of(node.children, [&](const Node& child) { return add(child, at + 1); });
}

Node parse_yaml(const std::string& text, const std::shared_ptr<const Source>& source,
                Diagnostics& diagnostics) {
  // yaml-cpp holds all the tokens of a [...] or {...} before the builder can count any of them.
  const auto is_mark = [](char c) { return c == ',' || c == '[' || c == '{'; };
  if (std::cmp_greater(std::ranges::count_if(text, is_mark), max_marks)) {
    diagnostics.add(
        {source, 1, 1},
        fmt::format("too large: a file may have {} commas and opening brackets", max_marks));
    return {.kind = Kind::invalid};
  }
  Builder builder(source, diagnostics);
  try {
    // yaml-cpp lets a quote stay open if a newline is the last thing in it.
    std::istringstream stream(text.ends_with('\n') ? text + '#' : text);
    YAML::Parser parser(stream);
    if (!parser.HandleNextDocument(builder)) return {.place = {source, 1, 1}};
    Node root = builder.take();
    if (parser.HandleNextDocument(builder)) {
      if (const Node second = builder.take(); !second.is(Kind::null)) {
        diagnostics.add(second.place, source->is_file
                                          ? "a second YAML document starts here; a file holds one"
                                          : "more follows the value; put text like this in quotes");
      }
    }
    return root;
  } catch (const YAML::Exception& error) {
    if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR) {
      diagnostics.add(builder.last_place(), "the next quote is never closed; add its partner");
      return {.kind = Kind::invalid};
    }
    const bool is_limit = error.msg.starts_with("too large");
    diagnostics.add(builder.place(error.mark),
                    error.msg + (is_limit ? "" : syntax_hint(text, error.mark, source->is_file)));
    return {.kind = Kind::invalid};
  }
}

std::string yaml_library_version() { return HARNESS_YAML_VERSION; }

}  // namespace harness::suite
