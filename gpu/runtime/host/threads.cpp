#include "gpu/runtime/host/threads.h"

#include <unistd.h>
#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <filesystem>

// libgomp's entry points, called directly because clang's OpenMP would bring in its own runtime.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" void GOMP_parallel(void (*function)(void*), void* data, unsigned threads,
                              unsigned flags);
extern "C" int omp_get_max_threads();
// NOLINTEND(readability-identifier-naming)

namespace hloscope::gpu {

int hostThreads() { return omp_get_max_threads(); }

void restartWithShortSpins(char** argv) {
  if (std::getenv("GOMP_SPINCOUNT") != nullptr || std::getenv("OMP_WAIT_POLICY") != nullptr) return;
  std::error_code unknown;
  const auto self = std::filesystem::read_symlink("/proc/self/exe", unknown);
  // About 0.1 ms, which still bridges the gap between two launches.
  if (!unknown && setenv("GOMP_SPINCOUNT", "5000", 0) == 0) execv(self.c_str(), argv);
}

void parallelFor(int64_t count, const std::function<void(int64_t, int64_t)>& work) {
  if (count <= 1) return work(0, count);
  struct Shared {
    const std::function<void(int64_t, int64_t)>& work;
    int64_t count, share;
    std::atomic<int64_t> next = 0;
  };
  // Several shares for each thread, so that a slow core does not hold up the rest.
  Shared shared{work, count, std::max<int64_t>(1, count / (int64_t{16} * hostThreads()))};
  const auto takeShares = [](void* data) {
    Shared& all = *static_cast<Shared*>(data);
    for (int64_t begin = 0; (begin = all.next.fetch_add(all.share)) < all.count;)
      all.work(begin, std::min(begin + all.share, all.count));
  };
  GOMP_parallel(takeShares, &shared, 0, 0);
}

}  // namespace hloscope::gpu
