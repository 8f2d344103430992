// A tree of plain data: what JSON can hold, with no JSON library in the header.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace harness::value {

class Value;
struct Member;
using List = std::vector<Value>;
using Map = std::vector<Member>;  // in the order written

class Value {
 public:
  Value();
  Value(bool flag);
  template <std::integral T>
  Value(T number);
  Value(double number);
  Value(std::string text);
  Value(const char* text);
  Value(List list);
  Value(Map map);

  [[nodiscard]] bool is_null() const { return data_.index() == 0; }

  // Null unless the value is a T: bool, std::int64_t, double, std::string, List or Map.
  template <class T>
  [[nodiscard]] const T* get() const {
    return std::get_if<T>(&data_);
  }
  template <class T>
  [[nodiscard]] T* get() {
    return std::get_if<T>(&data_);
  }

  // Either kind of number.
  [[nodiscard]] std::optional<double> number() const;

  // Null unless this is a map with that key.
  [[nodiscard]] const Value* find(std::string_view key) const;

  // Sets a map's member. Anything that isn't a map becomes one.
  void set(std::string_view key, Value member);

  bool operator==(const Value& other) const;

 private:
  std::variant<std::monostate, bool, std::int64_t, double, std::string, List, Map> data_;
};

struct Member {
  std::string key;
  Value value;

  bool operator==(const Member&) const = default;
};

// These need Member to be complete.
inline Value::Value() = default;
inline Value::Value(bool flag) : data_(flag) {}
template <std::integral T>
Value::Value(T number) : data_(static_cast<std::int64_t>(number)) {}
inline Value::Value(double number) : data_(number) {}
inline Value::Value(std::string text) : data_(std::move(text)) {}
inline Value::Value(const char* text) : data_(std::string(text)) {}
inline Value::Value(List list) : data_(std::move(list)) {}
inline Value::Value(Map map) : data_(std::move(map)) {}

// The dotted path of `key` under `parent`, which is empty at the top.
std::string dotted(std::string_view parent, std::string_view key);

// Passes every string and key in `value` through `rewrite`.
void rewrite_text(Value& value, const std::function<std::string(const std::string&)>& rewrite);

// For people: a scalar's own text, and lists and maps in YAML's flow style.
std::string to_text(const Value& value);

}  // namespace harness::value
