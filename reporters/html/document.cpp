#include "html/document.hpp"

#include "html/assets.hpp"
#include "html/table.hpp"

namespace harness::reporters::html {
namespace {

Html head(const std::string& title) {
  // The browser then refuses to fetch anything at all.
  const char* const policy =
      "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
  return tag(
      "head",
      {tag("meta", {{"charset", "utf-8"}}, {}),
       tag("meta", {{"http-equiv", "Content-Security-Policy"}, {"content", policy}}, {}),
       tag("meta", {{"name", "viewport"}, {"content", "width=device-width, initial-scale=1"}}, {}),
       tag("title", title), tag("style", Html::trusted(style_sheet)),
       tag("script", Html::trusted(script))});
}

}  // namespace

std::string page(const Document& document) {
  Html links;
  Html chapters;
  for (const auto& [anchor, title, content] : document.chapters) {
    if (content.empty()) continue;
    links += tag("a", {{"href", '#' + anchor}}, title);
    chapters += tag("section", {{"id", anchor}}, {tag("h2", title), content});
    chapters += "\n";
  }
  Html header = tag("h1", document.title);
  for (const auto& [text, tone] : document.banners) header += tag("p.verdict." + tone, text);
  header += fact_list(document.facts);
  const Html body{tag("nav", {links, tag("button.theme", "Light or dark")}), tag("header", header),
                  tag("main", chapters)};
  return "<!DOCTYPE html>\n" +
         tag("html", {{"lang", "en"}}, {head(document.title), tag("body", body)}).markup() + '\n';
}

}  // namespace harness::reporters::html
