// Where and with what a run was made.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/codec.hpp"
#include "results/units.hpp"

namespace harness::results {

struct Gpu {
  std::string name;
  std::string driver;
  std::optional<Bytes> memory;
  std::optional<std::string> uuid;

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("driver", self.driver);
    field("memory", self.memory);
    field("uuid", self.uuid);
  }
};

struct Cache {
  std::string type;
  int level = 0;
  Bytes size;
  int shared_by = 0;

  static void fields(auto& self, auto&& field) {
    field("type", self.type);
    field("level", self.level);
    field("size", self.size);
    field("shared_by", self.shared_by);
  }
};

struct Machine {
  std::string host;
  std::string os;
  std::string arch;
  std::string cpu;
  int cpus = 0;                    // the host's
  std::optional<int> usable_cpus;  // by the affinity mask and the quota, rounded up
  double mhz = 0;
  std::optional<bool> frequency_scaling;
  std::vector<Cache> caches;
  Bytes memory;
  std::vector<double> load_average;
  std::vector<Gpu> gpus;
  std::map<std::string, std::string> libraries;
  std::map<std::string, std::string> env;  // a fixed list of variables that affect speed

  [[nodiscard]] int usable() const { return usable_cpus.value_or(cpus); }

  // "64 CPUs", or "2 of 64 CPUs".
  [[nodiscard]] std::string cpus_text() const {
    return (usable() == cpus ? "" : std::to_string(usable()) + " of ") + std::to_string(cpus) +
           " CPUs";
  }

  static void fields(auto& self, auto&& field) {
    field("host", self.host);
    field("os", self.os);
    field("arch", self.arch);
    field("cpu", self.cpu);
    field("cpus", self.cpus);
    field("usable_cpus", self.usable_cpus);
    field("mhz", self.mhz);
    field("frequency_scaling", self.frequency_scaling);
    field("caches", self.caches);
    field("memory", self.memory);
    field("load_average", self.load_average);
    field("gpus", self.gpus);
    field("libraries", self.libraries);
    field("env", self.env);
  }
};

// The repository that holds the suite.
struct Git {
  std::string commit;
  bool dirty = false;

  static void fields(auto& self, auto&& field) {
    field("commit", self.commit);
    field("dirty", self.dirty);
  }
};

struct Plugin {
  std::string name;
  std::string version;
  std::string sha256;
  std::string compiler;
  bool optimized = true;
  std::map<std::string, std::string> libraries;

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("version", self.version);
    field("sha256", self.sha256);
    field("compiler", self.compiler);
    field("optimized", self.optimized);
    field("libraries", self.libraries);
  }
};

}  // namespace harness::results
