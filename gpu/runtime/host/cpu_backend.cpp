#include "gpu/runtime/host/cpu_backend.h"

#include <sys/mman.h>
#include <unistd.h>
#include <algorithm>
#include <fstream>
#include <optional>

#include "gpu/runtime/host/threads.h"
#include "gpu/runtime/simt/simt.h"

namespace hloscope::gpu {
namespace {

// The value of a "key: value" line in a file under /proc.
std::optional<std::string> systemFact(const char* path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const size_t value = line.find_first_not_of(" \t:", key.size());
    if (line.starts_with(key) && value != line.npos) return line.substr(value);
  }
  return std::nullopt;
}

}  // namespace

std::string processorName() { return systemFact("/proc/cpuinfo", "model name").value_or("CPU"); }

Status checkFreeMemory(int64_t bytes) {
  // Linux would grant the mapping, and kill the process once it is used.
  if (const auto free = systemFact("/proc/meminfo", "MemAvailable"))
    if (const int64_t freeMiB = std::stoll(*free) >> 10; bytes >> 20 > freeMiB)
      return fail("this run needs {} MiB of memory, and this machine has {} MiB free", bytes >> 20,
                  freeMiB);
  return {};
}

Result<std::unique_ptr<CpuBackend>> CpuBackend::create(Mode mode, int64_t memoryBytes) {
  HLO_CHECK(checkFreeMemory(memoryBytes));
  const size_t size = std::max<int64_t>(memoryBytes, 1);
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED)
    return fail("this run needs {} MiB of memory, which is above this process's limit",
                memoryBytes >> 20);
  madvise(start, size, MADV_HUGEPAGE);
  const std::span memory(static_cast<std::byte*>(start), size);
  // All ones is a NaN in every floating-point type, so an element that no kernel writes shows.
  if (mode == Mode::Simt) std::ranges::fill(memory, std::byte{0xff});
  return std::unique_ptr<CpuBackend>(new CpuBackend(mode, memory));
}

CpuBackend::~CpuBackend() { munmap(memory_.data(), memory_.size()); }

std::string CpuBackend::deviceName() const {
  if (mode_ == Mode::Simt) return "a GPU simulated on " + processorName();
  return fmt::format("{}, {} thread{}", processorName(), hostThreads(),
                     hostThreads() == 1 ? "" : "s");
}

Status CpuBackend::write(int64_t offset, std::span<const std::byte> data) {
  std::ranges::copy(data, memory({offset, std::ssize(data)}).begin());
  return {};
}

Status CpuBackend::read(int64_t offset, std::span<std::byte> data) {
  std::ranges::copy(memory({offset, std::ssize(data)}), data.begin());
  return {};
}

Status CpuBackend::launch(const Launch& launch) {
  const auto* call = std::get_if<KernelCall>(&launch.work);
  if (call == nullptr)
    return products_.multiply(std::get<MatrixProduct>(launch.work), memory_.data());
  const CpuKernel& kernel = kernels_.at(call->symbol);
  std::vector<void*> arguments;
  arguments.reserve(call->arguments.size());
  for (const Region& region : call->arguments) arguments.push_back(memory(region).data());
  if (mode_ == Mode::Simt)
    return simt::launch(kernel, arguments.data(), call->blocks, call->threads);

  // Waking the other threads takes a few microseconds, about as long as this much work.
  constexpr int64_t kSmallWork = 1 << 17;
  if (std::max(launch.bytes, launch.flops) < kSmallWork)
    kernel.entry(arguments.data(), 0, call->blocks);
  else
    parallelFor(call->blocks,
                [&](int64_t begin, int64_t end) { kernel.entry(arguments.data(), begin, end); });
  return {};
}

Status CpuBackend::flushCache() {
  const int64_t cacheBytes = std::max<int64_t>(sysconf(_SC_LEVEL3_CACHE_SIZE), 32 << 20);
  flushMemory_.resize(2 * cacheBytes / sizeof(uint64_t));
  // Reads and writes each line, since a plain fill may bypass the cache.
  parallelFor(std::ssize(flushMemory_), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; i += 8) ++flushMemory_[i];
  });
  return {};
}

Status CpuBackend::mark() {
  marks_.push_back(std::chrono::steady_clock::now());
  return {};
}

Result<std::vector<double>> CpuBackend::takeMarks() {
  std::vector<double> times;
  times.reserve(marks_.size());
  for (const auto& time : marks_)
    times.push_back(std::chrono::duration<double, std::micro>(time - marks_.front()).count());
  marks_.clear();
  return times;
}

}  // namespace hloscope::gpu
