#include "supervisor/plugin_catalog.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/log.hpp"

namespace harness::supervisor {

PluginCatalog::PluginCatalog(const Workers& workers, host::SearchPath given,
                             const std::filesystem::path& installed)
    : workers_(workers), given_count_(given.size()), folders_(std::move(given)) {
  for (auto& folder : host::search_path_from_environment()) folders_.push_back(std::move(folder));
  folders_.push_back(installed);
}

void PluginCatalog::add_suite_folders(const host::SearchPath& folders) {
  folders_.insert(folders_.begin() + static_cast<std::ptrdiff_t>(given_count_), folders.begin(),
                  folders.end());
}

const suite::Plugin* PluginCatalog::find(const std::string& name, const suite::Loading& loading) {
  // A failure is tried again for a case that has more time, or its own LD_LIBRARY_PATH.
  std::list<Attempt>& attempts = attempts_[name];
  for (const Attempt& attempt : attempts) {
    if (!attempt.plugin.skip_reason || attempt.loading == loading) return &attempt.plugin;
  }
  const auto location = host::find_plugin(name, folders_);
  if (!location) return nullptr;
  attempts.push_back({loading, describe(name, *location, loading)});
  return &attempts.back().plugin;
}

suite::Plugin PluginCatalog::describe(const std::string& name, const host::Location& location,
                                      const suite::Loading& loading) const {
  suite::Plugin plugin{.library = location.library, .stamp = base::file_stamp(location.library)};
  if (location.library.empty()) {
    plugin.skip_reason = {.status = results::Status::skipped,
                          .message = fmt::format("the plugin '{}' was left out of this build: {}",
                                                 name, location.left_out)};
  } else {
    WorkerProcess worker(workers_,
                         {.job = protocol::Job::describe,
                          .folder = loading.folder,
                          .call = {.library = location.library},
                          .rules = {.timeout = loading.timeout}},
                         {.label = name, .env = loading.env});
    if (!worker.wait_for(Seconds(10)))
      base::log(base::Level::info, fmt::format("the plugin '{}' is still loading", name));
    protocol::Reply reply = worker.finish();
    plugin.description = std::move(reply.description);
    plugin.description.plugin.sha256 = base::sha256(base::read_file_or_empty(location.library));
    if (reply.outcome.status != results::Status::ok) {
      reply.outcome.message =
          fmt::format("the plugin '{}' didn't load: {}", name, reply.outcome.message);
      plugin.skip_reason = std::move(reply.outcome);
    }
  }
  plugin.description.plugin.name = name;  // what suites call it, whatever it calls itself
  return plugin;
}

}  // namespace harness::supervisor
