#include <harness/plugin.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

#include "../overhead/work.hpp"
#include "work.hpp"

namespace gate_bench {
namespace {

std::vector<std::uint32_t> shuffled(std::size_t count) {
  std::vector<std::uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::ranges::shuffle(numbers, std::mt19937(1));
  return numbers;
}

Work multiply() {
  return [x = std::uint64_t{1}](int parts) mutable {
    for (int part = 0; part < parts; ++part) overhead::work<7'200>(x);
  };
}

template <int Number>
__attribute__((noinline)) void stage(int parts) {
  std::uint64_t x = Number;
  for (int part = 0; part < parts; ++part) overhead::work<1'440>(x);
}

// Five equal functions. The one with the number `slower` does half as much again.
Work five(int slower) {
  return [slower](int parts) {
    int number = 0;
    for (const auto function : {stage<1>, stage<2>, stage<3>, stage<4>, stage<5>})
      function(++number == slower ? parts * 3 / 2 : parts);
  };
}

// One cycle through the memory, in an order that can't be prefetched.
Work chase(std::size_t kib) {
  const std::vector<std::uint32_t> order = shuffled(kib * 1024 / sizeof(std::uint32_t));
  std::vector<std::uint32_t> next(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) next[order[i]] = order[(i + 1) % order.size()];
  return [next = std::move(next), at = 0U](int parts) mutable {
    for (int step = 0; step < parts * 1'000; ++step) at = next[at];
    harness::keep(at);
  };
}

// The same through a table in the library's own file, which every process maps.
Work look_up() {
  constexpr std::uint32_t count = 1U << 17U;
  static constexpr auto table = [] {
    std::array<std::uint32_t, count> next{};
    std::uint32_t* const data = next.data();  // indexing the array costs a compiler too many steps
    for (std::uint32_t i = 0; i < count; ++i) data[i] = ((i * 1'664'525U) + 1'013'904'223U) % count;
    return next;
  }();
  return [at = 0U](int parts) mutable {
    for (int step = 0; step < parts * 1'000; ++step) at = table[at];
    harness::keep(at);
  };
}

// Short loops and many branches, which care where the linker puts them.
Work sort() {
  return [numbers = shuffled(2'000)](int parts) {
    for (int part = 0; part < parts; ++part) {
      std::vector<std::uint32_t> copy = numbers;
      std::ranges::sort(copy);
      harness::keep(copy);
    }
  };
}

}  // namespace

Work make_work(const std::string& name, int /*threads*/) {
  if (name == "cpu") return multiply();
  if (name == "table") return look_up();
  if (name == "sort") return sort();
  const int number = std::stoi(name.substr(name.find(':') + 1));
  return name.starts_with("five") ? five(number) : chase(number);
}

}  // namespace gate_bench
