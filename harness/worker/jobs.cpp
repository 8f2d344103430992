#include "worker/jobs.hpp"

#include "base/cuda_driver.hpp"
#include "host/library.hpp"
#include "platform/scheduling.hpp"
#include "platform/usage.hpp"
#include "worker/context.hpp"
#include "worker/destination.hpp"
#include "worker/document_feed.hpp"
#include "worker/services.hpp"
#include "worker/session.hpp"
#include "worker/watched.hpp"

namespace harness::worker {
namespace {

using protocol::Job;
using protocol::Role;
using protocol::Stage;

void expand(const protocol::Task& task, protocol::Reply& reply) {
  harness_context context(task, task.call, Role::benchmark);
  context.added = &reply.added;
  session().announce(Stage::running);
  context.invoke(context.component.expand);
  reply.outcome = session().ledger.close({});
  reply.outcome.params_read = context.params.paths_read();
}

results::Outcome read_document(const protocol::Task& task) {
  const bool reporting = task.job == Job::report;
  harness_context context(task, task.call, reporting ? Role::reporter : Role::analyzer);
  DocumentFeed feed(session().channel);
  Destination destination(task.output);
  context.feed = &feed;
  if (reporting) context.destination = &destination;
  session().announce(Stage::running);
  context.invoke(context.component.run);
  if (!session().ledger.has_ended()) destination.commit();
  return session().ledger.close({});
}

}  // namespace

protocol::Reply perform(const protocol::Task& task) {
  protocol::Reply reply;
  try {
    if (!task.folder.empty()) std::filesystem::current_path(task.folder);
    // Before any plugin loads, since libraries size their thread pools as they do.
    if (task.rules.cpus) platform::pin_to(*task.rules.cpus);
    platform::remember_cpus();
    if (task.job == Job::measure && task.rules.counters)
      session().counters.emplace(*task.rules.counters);
    session().announce(Stage::loading);
    switch (task.job) {
      case Job::survey:
        reply.machine = session().runtime.survey_machine();
        break;
      case Job::list_gpus:
        reply.gpus = base::visible_cuda_devices().value_or(std::vector<std::string>{});
        break;
      case Job::describe:
        reply.description = host::Library(task.call.library, services()).describe();
        break;
      case Job::expand:
        expand(task, reply);
        break;
      case Job::measure:
      case Job::check:
        reply.outcome = run_watched(task);
        break;
      case Job::analyze:
      case Job::report:
        reply.outcome = read_document(task);
        break;
    }
  } catch (const std::exception& error) {
    reply.outcome = {.status = results::Status::failed, .message = error.what()};
  }
  return reply;
}

}  // namespace harness::worker
