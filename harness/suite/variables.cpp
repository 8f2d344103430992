#include "suite/variables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

#include "base/text.hpp"

namespace harness::suite {
namespace {

using Kind = Node::Kind;

constexpr std::string_view environment_prefix = "env:";
constexpr std::size_t max_string = 1U << 20U;

struct Piece {
  std::string text;
  bool is_name = false;
};

// Nothing if a ${ is never closed.
std::optional<std::vector<Piece>> split_pieces(std::string_view text) {
  std::vector<Piece> pieces;
  for (std::size_t at = text.find("${"); at != std::string_view::npos; at = text.find("${")) {
    if (at > 0 && text[at - 1] == '$') {
      pieces.push_back({std::string(text.substr(0, at)) + '{'});
      text.remove_prefix(at + 2);
      continue;
    }
    const std::size_t end = text.find('}', at);
    if (end == std::string_view::npos) return std::nullopt;
    if (at > 0) pieces.push_back({std::string(text.substr(0, at))});
    pieces.push_back({std::string(base::trim(text.substr(at + 2, end - at - 2))), true});
    text.remove_prefix(end + 1);
  }
  if (!text.empty()) pieces.push_back({std::string(text)});
  return pieces;
}

}  // namespace

Variables::Variables(Node definitions, Diagnostics& diagnostics) : diagnostics_(diagnostics) {
  for (Node& definition : definitions.children) {
    std::string name = definition.key;
    definitions_.emplace(std::move(name), std::move(definition));
  }
}

Node Variables::expand(const Node& node, const Node& locals) {
  Extent extent;
  return expand_tree(node, locals, extent, 0);
}

Node Variables::expand_tree(const Node& node, const Node& locals, Extent& extent,
                            std::size_t depth) {
  Node result{.kind = node.kind, .place = node.place, .key = node.key, .key_place = node.key_place};
  if (node.is(Kind::scalar)) {
    result.take_value(expand_scalar(node, locals));
    if (!extent.add(result, depth))
      return refuse(node.place, "too large with its variables expanded");
  }
  for (const Node& child : node.children) {
    result.children.push_back(expand_tree(child, locals, extent, depth + 1));
    if (!extent.add({}, depth)) {
      result.take_value({.kind = Kind::invalid});
      break;
    }
  }
  return result;
}

Node Variables::expand_scalar(const Node& node, const Node& locals) {
  if (node.text.find("${") == std::string::npos) return node;
  const auto pieces = split_pieces(node.text);
  if (!pieces) return refuse(node.place, "'${' is never closed; write '$${' for a literal one");
  if (pieces->size() == 1 && pieces->front().is_name)
    return look_up(pieces->front().text, node.place, locals);

  Node result{.kind = Kind::scalar, .place = node.place, .quoted = true};
  std::string shown;
  for (const Piece& piece : *pieces) {
    const Node part = piece.is_name
                          ? look_up(piece.text, node.place, locals)
                          : Node{.kind = Kind::scalar, .place = node.place, .text = piece.text};
    if (part.is(Kind::list) || part.is(Kind::map)) {
      diagnostics_.add(
          node.place,
          fmt::format("'{}' is a list or map, so it can't stand inside other text", piece.text));
    }
    if (!part.is(Kind::scalar) && !part.is(Kind::null)) result.kind = Kind::invalid;
    if (!part.is(Kind::scalar)) continue;
    // "${root}/x.csv" is relative to where `root` was written.
    if (&piece == &pieces->front() && part.place.source != node.place.source) {
      Source mixed = *node.place.source;
      mixed.folder = part.place.source->folder;
      result.place.source = std::make_shared<Source>(std::move(mixed));
    }
    result.text += part.text;
    shown += part.shown();
    if (result.text.size() > max_string)
      return refuse(node.place, "text expands to more than 1 MiB");
  }
  if (shown != result.text) result.public_text = shown;
  return result;
}

Node Variables::look_up(const std::string& name, const Place& place, const Node& locals) {
  if (name.starts_with(environment_prefix)) {
    return read_environment(name.substr(environment_prefix.size()), place);
  }
  if (const Node* local = locals.find(name)) return *local;
  if (const auto known = values_.find(name); known != values_.end()) return known->second;

  const auto definition = definitions_.find(name);
  if (definition == definitions_.end()) {
    Names known;
    for (const Node& local : locals.children) known.push_back(local.key);
    for (const auto& defined : definitions_) known.push_back(defined.first);
    return refuse(
        place,
        fmt::format("unknown variable '{0}'{1} (the environment's is ${{env:{0}}}, "
                    "and the shell's $${{{0}}})",
                    name, known.empty() ? "; define it under 'vars'" : suggest(name, known)));
  }
  if (std::ranges::count(expanding_, name) > 0) {
    return refuse(place, fmt::format("variables refer to each other: {} -> {}",
                                     fmt::join(expanding_, " -> "), name));
  }
  if (expanding_.size() == max_depth) {
    return refuse(place, fmt::format("variables are nested more than {} deep", max_depth));
  }
  expanding_.push_back(name);
  Node expanded = expand(definition->second);
  size_limit_.add(place, expanded);
  expanding_.pop_back();
  return values_[name] = std::move(expanded);
}

Node Variables::read_environment(const std::string& name, const Place& place) {
  const char* const text = std::getenv(name.c_str());
  if (text == nullptr) {
    return refuse(
        place,
        fmt::format("the environment variable '{}' isn't set; export it before the run", name));
  }
  environment_[name] = text;
  Source source = *place.source;
  source.folder = std::filesystem::current_path();
  return {.kind = Kind::scalar,
          .place = {std::make_shared<Source>(std::move(source)), place.line, place.column},
          .text = text,
          .public_text = fmt::format("${{env:{}}}", name)};
}

Node Variables::refuse(const Place& place, std::string message) {
  diagnostics_.add(place, std::move(message));
  return {.kind = Kind::invalid, .place = place};
}

std::string escape_variables(std::string text) {
  for (std::size_t at = text.find("${"); at != std::string::npos; at = text.find("${", at + 3))
    text.insert(at, 1, '$');
  return text;
}

bool mentions(const Node& node, const std::string& name) {
  for (const Piece& piece : split_pieces(node.text).value_or(std::vector<Piece>{})) {
    if (piece.is_name && piece.text == name) return true;
  }
  return std::ranges::any_of(node.children,
                             [&](const Node& child) { return mentions(child, name); });
}

}  // namespace harness::suite
