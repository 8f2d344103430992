// Notices processes that a command leaves running, even those that start a session of their own.
#pragma once

namespace harness::command {

// While one lives, orphaned descendants become this process's children. Only Linux can do that.
class OrphanWatch {
 public:
  OrphanWatch();
  OrphanWatch(const OrphanWatch&) = delete;
  OrphanWatch& operator=(const OrphanWatch&) = delete;
  ~OrphanWatch();
};

// Call it when every child of its own has been waited for.
bool has_live_orphans();

}  // namespace harness::command
