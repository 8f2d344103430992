#include "base/control_group.hpp"

#include <limits>

#include "plugins/scratch.hpp"

namespace harness::base {
namespace {

using ControlGroup = Scratch;

TEST_F(ControlGroup, HasNoLimitWithoutItsFiles) {
  EXPECT_EQ(control_group_limit(folder), std::numeric_limits<std::size_t>::max());
}

TEST_F(ControlGroup, ReadsAContainersLimit) {
  write("proc/self/cgroup", "0::/\n");
  write("sys/fs/cgroup/memory.max", "8589934592\n");
  EXPECT_EQ(control_group_limit(folder), 8589934592U);
}

TEST_F(ControlGroup, TakesTheLeastLimitAboveTheProcess) {
  write("proc/self/cgroup", "0::/slurm/job:7/step/task\n");
  write("sys/fs/cgroup/slurm/memory.max", "3000\n");
  write("sys/fs/cgroup/slurm/job:7/memory.max", "2000\n");
  write("sys/fs/cgroup/slurm/job:7/step/memory.max", "4000\n");
  write("sys/fs/cgroup/slurm/job:7/step/task/memory.max", "max\n");
  write("sys/fs/cgroup/slurm/job:8/memory.max", "1000\n");
  EXPECT_EQ(control_group_limit(folder), 2000U);
}

TEST_F(ControlGroup, ReadsTheFirstVersionsMemoryController) {
  write("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/mine\n0::/\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  write("sys/fs/cgroup/memory/mine/memory.limit_in_bytes", "2000\n");
  write("sys/fs/cgroup/memory/other/memory.limit_in_bytes", "1000\n");
  EXPECT_EQ(control_group_limit(folder), 2000U);
}

TEST_F(ControlGroup, FindsAGroupThatIsMountedAtTheTop) {
  write("proc/self/cgroup", "4:memory:/docker/0123abcd\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "2000\n");
  EXPECT_EQ(control_group_limit(folder), 2000U);
}

TEST_F(ControlGroup, TakesTheLeastCpuQuotaAndEachGroupsThrottling) {
  write("proc/self/cgroup", "0::/pod/box\n");
  write("sys/fs/cgroup/pod/cpu.max", "150000 100000\n");
  write("sys/fs/cgroup/pod/box/cpu.max", "max 100000\n");
  write("sys/fs/cgroup/pod/cpu.stat", "usage_usec 9\nnr_throttled 3\nthrottled_usec 2500000\n");
  EXPECT_EQ(cpu_quota(folder), 1.5);
  EXPECT_DOUBLE_EQ(cpu_throttling(folder).at(folder / "sys/fs/cgroup/pod").count(), 2.5);
}

TEST_F(ControlGroup, ReadsTheFirstVersionsCpuController) {
  write("proc/self/cgroup", "5:cpu,cpuacct:/mine\n3:cpuset:/other\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(cpu_quota(folder), std::nullopt);
  write("sys/fs/cgroup/cpu/mine/cpu.cfs_quota_us", "25000\n");
  write("sys/fs/cgroup/cpu/mine/cpu.cfs_period_us", "50000\n");
  write("sys/fs/cgroup/cpu/mine/cpu.stat", "nr_periods 4\nthrottled_time 3000000000\n");
  EXPECT_EQ(cpu_quota(folder), 0.5);
  EXPECT_DOUBLE_EQ(cpu_throttling(folder).at(folder / "sys/fs/cgroup/cpu/mine").count(), 3);
}

}  // namespace
}  // namespace harness::base
