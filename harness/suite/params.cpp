#include "suite/params.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "suite/conversion.hpp"
#include "suite/yaml.hpp"

namespace harness::suite {

const protocol::Parameter* find_parameter(const protocol::Component& component,
                                          std::string_view key) {
  for (const std::string_view name : {key, key.substr(0, key.find('.'))}) {
    const auto found = std::ranges::find(component.params, name, &protocol::Parameter::name);
    if (found != component.params.end()) return &*found;
  }
  return nullptr;
}

Params::Params(Invocation& invocation, Place place, const std::filesystem::path& folder,
               Diagnostics& diagnostics)
    : invocation_(invocation),
      place_(std::move(place)),
      folder_(folder),
      diagnostics_(diagnostics) {}

void Params::set(const Node& setting) {
  if (invocation_.component == nullptr) {
    invocation_.shown.set(setting.key, setting.shown());  // unchecked, but the report can show it
    return;
  }
  const protocol::Parameter* parameter = find_parameter(*invocation_.component, setting.key);
  if (parameter == nullptr) {
    Names known;
    for (const auto& declared : invocation_.component->params) known.push_back(declared.name);
    diagnostics_.add(
        setting.key_place,
        fmt::format("unknown parameter '{}' for {}{}", setting.key, invocation_.use,
                    known.empty() ? ", which takes none" : suggest(setting.key, known)));
    return;
  }

  if (std::cmp_greater(std::ranges::count(setting.key, '.'), max_depth)) {
    diagnostics_.add(setting.key_place, fmt::format("too deep: a key may have {} dots", max_depth));
    return;
  }

  const bool is_dotted = parameter->name != setting.key;
  Node* target = values_.find(parameter->name);
  if (target == nullptr) {
    // A dotted key changes one part of the default, and a plain one replaces it.
    target = &values_.children.emplace_back(is_dotted ? default_of(*parameter) : Node{});
    target->key = parameter->name;
  }
  if (is_dotted) {
    for (const std::string& step :
         base::split(setting.key.substr(parameter->name.size() + 1), '.')) {
      target = descend(*target, step, setting);
      if (target == nullptr) return;
    }
  }
  target->overlay(setting);
}

Node* Params::descend(Node& parent, const std::string& step, const Node& setting) {
  if (parent.is(Node::Kind::invalid)) return nullptr;
  if (parent.is(Node::Kind::null))
    parent.take_value({.kind = Node::Kind::map, .place = setting.key_place});
  if (parent.is(Node::Kind::map) && !step.empty()) {
    if (Node* child = parent.find(step)) return child;
    return &parent.children.emplace_back(Node{.key = step, .key_place = setting.key_place});
  }
  const auto index = base::parse_int(step);
  if (parent.is(Node::Kind::list) && index && *index >= 0 &&
      std::cmp_less(*index, parent.children.size())) {
    return &parent.children[static_cast<std::size_t>(*index)];
  }
  diagnostics_.add(setting.key_place, fmt::format("can't set '{}': {} has no part '{}'",
                                                  setting.key, parent.shown(), step));
  return nullptr;
}

Node Params::default_of(const protocol::Parameter& parameter) const {
  Source source = *place_.source;
  source.folder = folder_;
  return to_node(parameter.fallback,
                 {std::make_shared<Source>(source), place_.line, place_.column});
}

void Params::bind() {
  if (invocation_.component == nullptr) return;
  for (const protocol::Parameter& parameter : invocation_.component->params) {
    const Node& written = values_[parameter.name];
    if (written.is(Node::Kind::null) && parameter.required) {
      diagnostics_.add(place_, fmt::format("{} needs the parameter '{}'; add it under 'params'",
                                           invocation_.use, parameter.name));
    } else {
      convert(written.is(Node::Kind::null) ? default_of(parameter) : written, parameter, folder_,
              invocation_, diagnostics_);
    }
  }
}

}  // namespace harness::suite
