#include "base/json.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <map>

namespace harness::value {
namespace {

using Json = nlohmann::ordered_json;

// Values are walked by recursion, so the stack sets a limit.
constexpr std::size_t max_depth = 200;

class Builder final : public Json::json_sax_t {
 public:
  Value take() { return std::move(root_); }

  bool null() override { return add({}); }
  bool boolean(bool flag) override { return add(flag); }
  bool number_integer(number_integer_t number) override { return add(number); }
  bool number_unsigned(number_unsigned_t number) override {
    const bool fits = std::cmp_less_equal(number, std::numeric_limits<std::int64_t>::max());
    return fits ? add(number) : add(static_cast<double>(number));
  }
  bool number_float(number_float_t number, const string_t& /*text*/) override {
    return add(number);
  }
  bool string(string_t& text) override { return add(std::move(text)); }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(Map{}); }
  bool start_array(std::size_t /*size*/) override { return open(List{}); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& text) override {
    open_.back().get<Map>()->push_back({std::move(text), {}});
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    const std::string_view message = error.what();  // starts with "[json.exception.NAME] "
    throw FormatError(std::string(message.substr(message.find(' ') + 1, 300)));
  }

 private:
  bool add(Value value) {
    if (open_.empty()) {
      root_ = std::move(value);
    } else if (auto* list = open_.back().get<List>()) {
      list->push_back(std::move(value));
    } else {
      open_.back().get<Map>()->back().value = std::move(value);
    }
    return true;
  }

  bool open(Value container) {
    if (open_.size() == max_depth) {
      throw FormatError("nested more than " + std::to_string(max_depth) + " levels deep");
    }
    open_.push_back(std::move(container));
    return true;
  }

  bool close() {
    Value finished = std::move(open_.back());
    open_.pop_back();
    return add(std::move(finished));
  }

  Value root_;
  std::vector<Value> open_;
};

Json convert(const Value& value) {
  if (const auto* flag = value.get<bool>()) return *flag;
  if (const auto* whole = value.get<std::int64_t>()) return *whole;
  if (const auto* real = value.get<double>()) return *real;
  if (const auto* text = value.get<std::string>()) return *text;
  Json json;
  if (const auto* list = value.get<List>()) {
    json = Json::array();
    for (const Value& item : *list) json.push_back(convert(item));
  } else if (const auto* map = value.get<Map>()) {
    json = Json::object();
    // The object's own look-up goes through all of its members.
    auto& members = json.get_ref<Json::object_t&>();
    members.reserve(map->size());
    std::map<std::string_view, Json*> placed;
    for (const auto& [key, member] : *map) {
      Json*& place = placed[key];
      if (place == nullptr) place = &members.emplace_back(key, nullptr).second;
      *place = convert(member);
    }
  }
  return json;
}

}  // namespace

Value parse_json(std::string_view text) {
  Builder builder;
  Json::sax_parse(text, &builder);
  return builder.take();
}

std::string with_nulls(std::string_view json) {
  constexpr auto words = std::to_array<std::string_view>({"NaN", "-NaN", "Infinity", "-Infinity"});
  std::string strict;
  bool in_string = false;
  for (std::size_t at = 0; at < json.size();) {
    const auto* const word = std::ranges::find_if(
        words, [&](auto one) { return !in_string && json.substr(at).starts_with(one); });
    if (word != words.end()) {
      strict += "null";
      at += word->size();
      continue;
    }
    const std::size_t length = json[at] == '\\' ? 2 : 1;
    if (json[at] == '"') in_string = !in_string;
    strict += json.substr(at, length);
    at += length;
  }
  return strict;
}

std::string without_lists(const std::string& json, std::string_view key, int depth) {
  std::string kept;
  std::size_t copied = 0;
  std::string_view last_text;
  bool is_skipping = false;
  int level = 0;
  const auto next = [&](std::size_t from, const char* wanted) {
    return from >= json.size() ? json.size() : from + std::strcspn(&json[from], wanted);
  };
  for (std::size_t at = 0; (at = next(at, "\"[]{}")) < json.size(); ++at) {
    const char c = json[at];
    if (c == '"') {
      const std::size_t start = at + 1;
      for (at = next(start, "\"\\"); json[at] == '\\';) at = next(at + 2, "\"\\");
      last_text = std::string_view(json).substr(start, at - start);
    } else if (c == '[' || c == '{') {
      if (level++ != depth || c != '[' || last_text != key) continue;
      kept.append(json, copied, at + 1 - copied);
      is_skipping = true;
    } else if (--level == depth && std::exchange(is_skipping, false)) {
      copied = at;
    }
  }
  return is_skipping ? kept : kept.append(json, copied);
}

std::string to_json(const Value& value) {
  return convert(value).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace harness::value
