#pragma once

#include <functional>
#include <vector>

namespace doubles {

// The doubles' CUstream. Work is done at once, or kept for a graph while the stream is captured.
struct Stream {
  using Work = std::function<int()>;  // returns its library's status

  bool capturing = false;
  std::vector<Work> captured;

  int submit(Work work) {
    if (!capturing) return work();
    captured.push_back(std::move(work));
    return 0;
  }
};

}  // namespace doubles
