#include "api/machine.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

namespace collsim {

int usable_cores() {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  return std::max(1, CPU_COUNT(&cores));
}

Bytes usable_memory() {
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  const rlim_t physical = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return {static_cast<std::int64_t>(std::min(physical, limit.rlim_cur))};
}

}  // namespace collsim
