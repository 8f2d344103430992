#include "suite/conversion.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/paths.hpp"
#include "base/text.hpp"
#include "results/units.hpp"
#include "suite/param_type.hpp"

namespace harness::suite {
namespace {

using Kind = Node::Kind;
using Type = ParamType::Kind;
using value::Value;

// With no declared type, only what can't be mistaken is a bool or a number: `no` and `007` stay
// text. The plugin can still read either as what it likes.
Value infer(const Node& node) {
  if (node.quoted) return node.text;
  const std::string word = base::lower_case(node.text);
  if (word == "true" || word == "false") return word == "true";
  const bool has_leading_zero =
      word.size() > 1 && word[0] == '0' && word[1] >= '0' && word[1] <= '9';
  if (has_leading_zero) return node.text;
  if (word.find_first_of(".e") == std::string::npos || word.starts_with("0x")) {
    const auto whole = base::parse_int(node.text);
    return whole ? Value(*whole) : Value(node.text);
  }
  const auto real = base::parse_float(node.text);
  return real ? Value(*real) : Value(node.text);
}

std::optional<Value> read_scalar(const Node& node, Type type) {
  const auto wrap = [](const auto& parsed) {
    return parsed ? std::optional<Value>(*parsed) : std::nullopt;
  };
  switch (type) {
    case Type::boolean:
      return wrap(base::parse_bool(node.text));
    case Type::integer:
      return wrap(base::parse_int(node.text));
    case Type::real:
      return wrap(base::parse_float(node.text));
    case Type::string:
    case Type::path:
    case Type::output:
    case Type::source:
    case Type::command:
      return node.text;
    case Type::duration:
      if (const auto time = results::parse_duration(node.text)) return time->count();
      return wrap(base::parse_float(node.text));
    case Type::any:
      return infer(node);
    default:
      return std::nullopt;
  }
}

// The type, or its first alternative, that has the node's outward shape. Null if none does.
const ParamType* match(const Node& node, const ParamType& type) {
  if (type.kind == Type::either) {
    for (const ParamType& one : type.inner) {
      if (const ParamType* matched = match(node, one)) return matched;
    }
    return nullptr;
  }
  const bool fits = type.kind == Type::any || (node.is(Kind::list) && type.kind == Type::list) ||
                    (node.is(Kind::map) && type.kind == Type::map) ||
                    (node.is(Kind::scalar) && read_scalar(node, type.kind));
  return fits && !node.is(Kind::invalid) ? &type : nullptr;
}

// FILE of FILE:NAME, unless there is a file whose own name ends so.
Node without_name(Node node) {
  std::error_code unreadable;
  const std::size_t colon = node.text.find_last_of(":/");
  if (colon != std::string::npos && node.text[colon] == ':' &&
      !exists(base::resolve_path(node.text, node.place.source->folder), unreadable)) {
    node.text.resize(colon);
  }
  return node;
}

struct Converted {
  Value real;
  Value shown;
};

class Converter {
 public:
  Converter(const protocol::Parameter& parameter, const std::filesystem::path& folder,
            Invocation& invocation, Diagnostics& diagnostics)
      : parameter_(parameter),
        folder_(folder),
        invocation_(invocation),
        diagnostics_(diagnostics) {}

  Converted convert(const Node& node, const ParamType& declared, const std::string& path) {
    const ParamType* type = match(node, declared);
    if (type == nullptr) {
      diagnostics_.wrong_type(node, path, declared.describe());
      return {};
    }
    if (node.children.empty() && !node.is_default) invocation_.given.push_back(path);
    if (node.is(Kind::scalar)) return convert_scalar(node, type->kind, path);
    if (node.is(Kind::null)) return {};

    const ParamType& element = type->inner.empty() ? *type : type->inner.front();
    if (node.is(Kind::map)) {
      value::Map real, shown;
      for (const Node& child : node.children) {
        Converted member = convert(child, element, value::dotted(path, child.key));
        real.push_back({child.key, std::move(member.real)});
        shown.push_back({child.key, std::move(member.shown)});
      }
      return {std::move(real), std::move(shown)};
    }
    value::List real, shown;
    for (const Node& child : node.children) {
      Converted item = convert(child, element, value::dotted(path, std::to_string(real.size())));
      real.push_back(std::move(item.real));
      shown.push_back(std::move(item.shown));
    }
    return {std::move(real), std::move(shown)};
  }

 private:
  Converted convert_scalar(const Node& node, Type type, const std::string& path) {
    const Value real = read_scalar(node, type).value_or(Value());
    const Names& choices = parameter_.choices;
    const bool is_choice = std::ranges::count(choices, node.text) > 0;
    const std::filesystem::path& folder = node.place.source->folder;
    if (type == Type::command) invocation_.commands.push_back(node.text);
    if (type == Type::path || type == Type::source) {
      if (!is_choice && !node.text.empty()) {
        const Node file = type == Type::source ? without_name(node) : node;
        invocation_.inputs.push_back(base::resolve_path(file.text, folder));
        if (type == Type::source && file.text.ends_with(".py"))
          invocation_.has_python_source = true;
        expect_file(file, invocation_.inputs.back());
      }
    } else if (!choices.empty() && !is_choice) {
      diagnostics_.add(node.place, fmt::format("'{}' can't be '{}'{}", path, node.shown(),
                                               suggest(node.shown(), choices)));
    } else if (const auto number = real.number()) {
      check_range(node, *number, path);
    }
    if (folder != folder_ || node.text != value::to_text(real)) {
      invocation_.call.written[path] = {node.text, folder};
    }
    return {real, node.public_text ? Value(*node.public_text) : real};
  }

  void expect_file(const Node& node, const std::filesystem::path& file) {
    if (std::error_code error; diagnostics_.may_be_broken() && !exists(file, error)) {
      invocation_.missing = fmt::format("no such file or folder: '{}'", node.shown());
    } else {
      diagnostics_.expect_file(node, file, parameter_.choices);
    }
  }

  void check_range(const Node& node, double number, const std::string& path) {
    if (parameter_.minimum && number < *parameter_.minimum) {
      diagnostics_.wrong_type(node, path, fmt::format("at least {}", *parameter_.minimum));
    }
    if (parameter_.maximum && number > *parameter_.maximum) {
      diagnostics_.wrong_type(node, path, fmt::format("at most {}", *parameter_.maximum));
    }
  }

  const protocol::Parameter& parameter_;
  const std::filesystem::path& folder_;
  Invocation& invocation_;
  Diagnostics& diagnostics_;
};

}  // namespace

void convert(const Node& node, const protocol::Parameter& parameter,
             const std::filesystem::path& folder, Invocation& invocation,
             Diagnostics& diagnostics) {
  Converted converted;
  if (const auto type = ParamType::parse(parameter.type); !type) {
    diagnostics.add(node.place,
                    fmt::format("{} declares '{}' with the unknown type '{}'; correct the plugin",
                                invocation.use, parameter.name, parameter.type));
  } else if (!node.is(Kind::null)) {
    converted =
        Converter(parameter, folder, invocation, diagnostics).convert(node, *type, parameter.name);
  }
  invocation.call.params.set(parameter.name, std::move(converted.real));
  invocation.shown.set(parameter.name, std::move(converted.shown));
}

}  // namespace harness::suite
