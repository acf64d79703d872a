#pragma once

#include <cstdint>
#include <functional>

namespace hloscope::gpu {

// Follows OMP_NUM_THREADS, and otherwise the cores that the process may use.
int hostThreads();

// Calls work(begin, end) on ranges that together cover [0, count), on all threads. They are
// oneDNN's own OpenMP threads: a second pool would compete with those while they spin.
void parallelFor(int64_t count, const std::function<void(int64_t, int64_t)>& work);

}  // namespace hloscope::gpu
