// Publishes each kernel that oneDNN, PyTorch's library for CPUs, says that it generated.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "event.hpp"

namespace harness::detail {

inline std::vector<std::string> fields_of(const std::string& text, char separator) {
  std::vector<std::string> fields;
  std::istringstream stream(text);
  for (std::string field; std::getline(stream, field, separator);) fields.push_back(field);
  return fields;
}

// A problem reads 2x8:8x4, or mb2_ic8oc4_ih64oh62kh3 and so on, of which this takes the source.
inline std::vector<Tensor> onednn_inputs(const std::string& problem) {
  const auto is_digit = [&](std::size_t at) { return problem[at] >= '0' && problem[at] <= '9'; };
  std::vector<Tensor> inputs;
  if (is_digit(0)) {
    for (const std::string& tensor : fields_of(problem, ':')) {
      inputs.emplace_back();
      for (const std::string& extent : fields_of(tensor, 'x'))
        inputs.back().shape.push_back(std::strtoll(extent.c_str(), nullptr, 10));
    }
    return inputs;
  }
  Tensor source;
  for (const char* key : {"mb", "ic", "id", "ih", "iw"}) {
    const std::size_t at = problem.find(key);
    if (at != std::string::npos && is_digit(at + 2))
      source.shape.push_back(std::strtoll(problem.c_str() + at + 2, nullptr, 10));
  }
  if (!source.shape.empty()) inputs.push_back(source);
  return inputs;
}

// After the operation come the engine, primitive, implementation and direction. The last two
// fields are the problem and the milliseconds.
inline void publish_onednn_line(const std::string& line) {
  const std::size_t operation = line.find("create:cache_miss,");
  if (operation == std::string::npos) return;
  const std::vector<std::string> fields = fields_of(line.substr(operation), ',');
  if (fields.size() < 7) return;
  const std::string& problem = fields[fields.size() - 2];
  publish({EventKind::compile, "oneDNN " + fields[2], fields[4] == "undef" ? "" : fields[4], "",
           "no kernel was cached for " + problem,
           Seconds(std::strtod(fields.back().c_str(), nullptr) / 1000), onednn_inputs(problem)});
}

// oneDNN tells only of every call, and only with printf. So this is on only for a checker, and
// needs glibc, whose stdout can be replaced. Whoever has PyTorch must then turn oneDNN's log on.
class OneDnnLog {
 public:
#ifndef __GLIBC__
  [[nodiscard]] bool is_on() const { return false; }
#else
  OneDnnLog() {
    if (!harness::listening(EventKind::compiler)) return;
    // The stream and its filter are never freed. A library that loads meanwhile may keep the
    // stream, as libstdc++ does for std::cout, and flush it at exit.
    filter_ = new Filter;
    std::FILE* const stream = ::fopencookie(filter_, "w", {nullptr, take, nullptr, nullptr});
    if (stream == nullptr) return;
    stream->_fileno = ::fileno(stdout);  // for libraries that ask for stdout's descriptor
    std::setvbuf(stream, nullptr, _IOLBF, 0);
    stdout = stream;
  }
  ~OneDnnLog() {
    if (filter_ == nullptr) return;
    std::fflush(stdout);
    stdout = filter_->original;
    std::fputs(std::exchange(filter_->line, {}).c_str(), stdout);
  }
  OneDnnLog(const OneDnnLog&) = delete;
  OneDnnLog& operator=(const OneDnnLog&) = delete;

  [[nodiscard]] bool is_on() const { return filter_ != nullptr && stdout != filter_->original; }

 private:
  struct Filter {
    std::FILE* original = stdout;
    std::string line;
  };

  static ssize_t take(void* filter, const char* bytes, std::size_t length) {
    auto& [original, line] = *static_cast<Filter*>(filter);
    for (const char c : std::string_view(bytes, length)) {
      line += c;
      if (c != '\n') continue;
      if (line.find("onednn_verbose,") == std::string::npos) {
        std::fwrite(line.data(), 1, line.size(), original);
        std::fflush(original);
      }
      publish_onednn_line(line);
      line.clear();
    }
    return static_cast<ssize_t>(length);
  }

  Filter* filter_ = nullptr;
#endif
};

}  // namespace harness::detail
