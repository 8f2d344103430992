#include "html/markup.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace harness::reporters::html {
namespace {

// The embeddings, overrides and isolates, U+202A to U+202E and U+2066 to U+2069, which would turn
// round the text that follows them. Zero if `text` starts with something else.
unsigned direction_control(std::string_view text) {
  if (text.size() < 3 || !(text.starts_with("\xe2\x80") || text.starts_with("\xe2\x81"))) return 0;
  const auto bits = [&](std::size_t i) { return static_cast<unsigned char>(text[i]) & 0x3fU; };
  const unsigned code = 0x2000U | (bits(1) << 6U) | bits(2);
  return (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069) ? code : 0;
}

}  // namespace

Html::Html(const std::string& text) {
  const std::string shown = base::printable(text);
  for (std::size_t i = 0; i < shown.size(); ++i) {
    if (const unsigned code = direction_control(std::string_view(shown).substr(i)); code != 0) {
      markup_ += fmt::format("\\u{:04x}", code);
      i += 2;
    } else if (std::string_view("&<>\"").find(shown[i]) != std::string_view::npos) {
      markup_ += fmt::format("&#{};", int{shown[i]});
    } else {
      markup_ += shown[i];
    }
  }
}

Html::Html(std::initializer_list<Html> parts) {
  for (const Html& part : parts) markup_ += part.markup_;
}

Html Html::trusted(std::string markup) {
  Html html;
  html.markup_ = std::move(markup);
  return html;
}

Html& Html::operator+=(const Html& more) {
  markup_ += more.markup_;
  return *this;
}

Html tag(std::string_view selector, const Html& content) { return tag(selector, {}, content); }

Html tag(std::string_view selector, const std::vector<Attribute>& attributes, const Html& content) {
  const std::string_view name = selector.substr(0, selector.find('.'));
  std::string opening(name);
  if (name.size() < selector.size()) {
    std::string classes(selector.substr(name.size() + 1));
    std::ranges::replace(classes, '.', ' ');
    opening += fmt::format(" class=\"{}\"", classes);
  }
  for (const auto& [key, text] : attributes) {
    if (!text.empty()) opening += fmt::format(" {}=\"{}\"", key, Html(text).markup());
  }
  if (name == "input" || name == "meta") return Html::trusted('<' + opening + '>');
  return Html::trusted(fmt::format("<{}>{}</{}>", opening, content.markup(), name));
}

std::string percent(double fraction) { return fmt::format("{:.1f}%", 100 * fraction); }

Html first_few(const std::vector<Html>& items, std::size_t shown, std::string_view what,
               std::string_view wrapper) {
  Html first;
  Html others;
  for (std::size_t i = 0; i < items.size(); ++i) (i < shown ? first : others) += items[i];
  if (others.empty()) return tag(wrapper, first);
  const std::string summary = fmt::format("{} more {}", items.size() - shown, what);
  return {tag(wrapper, first), tag("details", {tag("summary", summary), tag(wrapper, others)})};
}

}  // namespace harness::reporters::html
