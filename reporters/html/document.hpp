// The page around a report.
#pragma once

#include <string>
#include <vector>

#include "html/markup.hpp"
#include "support/content.hpp"

namespace harness::reporters::html {

struct Chapter {
  std::string anchor;
  std::string title;
  Html content;  // without which it is left out
};

struct Banner {
  std::string text;
  std::string tone;  // its class
};

struct Document {
  std::string title;
  std::vector<Banner> banners;
  std::vector<Fact> facts;
  std::vector<Chapter> chapters;
};

std::string page(const Document& document);

}  // namespace harness::reporters::html
