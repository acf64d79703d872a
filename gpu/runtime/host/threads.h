#pragma once

#include <cstdint>
#include <functional>

namespace hloscope::gpu {

// Follows OMP_NUM_THREADS, and otherwise the cores that the process may use.
int hostThreads();

// By default an idle OpenMP thread spins for milliseconds. On a busy machine it then holds the core
// that its partner needs, and a kernel of 0.2 ms is timed at 6 ms. libgomp reads its settings only
// as it loads, so this sets a short spin and starts the program again. It returns if the
// environment already has a setting, or the program cannot be started.
void restartWithShortSpins(char** argv);

// Calls work(begin, end) on ranges that together cover [0, count), on all threads. They are
// oneDNN's own OpenMP threads: a second pool would compete with those while they spin.
void parallelFor(int64_t count, const std::function<void(int64_t, int64_t)>& work);

}  // namespace hloscope::gpu
