// A stand-in for libcuda.so.1, so that the runner's calls can be checked without a GPU. Its memory
// is the process's, and it interprets the kernels' PTX.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <string_view>

#include "tests/gpu/doubles/ptx/program.h"
#include "tests/gpu/doubles/stream.h"

namespace {

using namespace doubles;
using Clock = std::chrono::steady_clock;

constexpr int kInvalidValue = 1, kNoDevice = 100, kInvalidPtx = 218, kUnsupportedPtx = 222,
              kNotFound = 500, kIllegalAddress = 700;
constexpr size_t kMemoryBytes = size_t{4} << 30;
// Kernels on more memory than this would take minutes. They are checked but not run, and so leave
// their results as the runner poisoned them.
constexpr size_t kMostInterpretedBytes = size_t{16} << 20;

struct Device {
  std::deque<std::span<char>> allocations;
  std::deque<ptx::Program> modules;
  std::deque<Clock::time_point> events;
  Stream stream;
  bool faulted = false;

  std::span<char> allocationOf(const char* start, size_t bytes) const {
    for (const std::span<char> own : allocations)
      if (start >= own.data() && start + bytes <= own.data() + own.size()) return own;
    return {};
  }
  bool holds(const char* start, size_t bytes) const { return !allocationOf(start, bytes).empty(); }
};

Device& device() {
  static Device only;
  return only;
}

// The test's choice of device: "no-device", "old-driver", "fault" (its kernels do), or "sm_90" in
// place of sm_86.
bool asked(std::string_view what) {
  const char* value = std::getenv("HLOSCOPE_DOUBLE");
  return value != nullptr && value == what;
}

// False, with the cause on standard error, if the interpreter gives up.
bool attempt(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const std::exception& fault) {
    std::fprintf(stderr, "test double: %s\n", fault.what());
    return false;
  }
}

template <typename T>
int give(T* out, T value) {
  *out = value;
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's
extern "C" {

int cuInit(unsigned) { return asked("no-device") ? kNoDevice : 0; }
int cuDriverGetVersion(int* version) { return give(version, 12040); }
int cuDeviceGet(int* handle, int ordinal) { return give(handle, ordinal); }
int cuDevicePrimaryCtxRetain(void** context, int) { return give<void*>(context, &device()); }
int cuDevicePrimaryCtxRelease_v2(int) { return 0; }
int cuCtxSetCurrent(void* context) { return context == &device() ? 0 : kInvalidValue; }

int cuGetErrorString(int status, const char** text) {
  return give(text, status == kNoDevice         ? "no device"
                    : status == kIllegalAddress ? "illegal address"
                                                : "refused by the test double");
}

int cuDeviceGetName(char* name, int size, int) {
  std::strncpy(name, "Test double", size);
  return 0;
}

int cuDeviceGetAttribute(int* value, int which, int) {
  if (which == 38) return give(value, 1 << 20);                 // the L2 cache's bytes
  if (which == 75) return give(value, asked("sm_90") ? 9 : 8);  // the compute capability
  return which == 76 ? give(value, asked("sm_90") ? 0 : 6) : kInvalidValue;
}

int cuMemGetInfo_v2(size_t* free, size_t* total) {
  return give(free, kMemoryBytes) + give(total, kMemoryBytes);
}

int cuMemAlloc_v2(char** memory, size_t bytes) {
  *memory = static_cast<char*>(std::aligned_alloc(256, (bytes + 255) / 256 * 256));
  device().allocations.emplace_back(*memory, bytes);
  return bytes > 0 ? 0 : kInvalidValue;
}

int cuMemcpyHtoD_v2(char* to, const void* from, size_t bytes) {
  if (!device().holds(to, bytes)) return kInvalidValue;
  std::memcpy(to, from, bytes);
  return 0;
}

int cuMemcpyDtoH_v2(void* to, const char* from, size_t bytes) {
  if (device().stream.capturing || !device().holds(from, bytes)) return kInvalidValue;
  std::memcpy(to, from, bytes);
  return 0;
}

int cuMemcpyDtoDAsync_v2(char* to, const char* from, size_t bytes, void*) {
  return device().holds(from, bytes) ? cuMemcpyHtoD_v2(to, from, bytes) : kInvalidValue;
}

int cuMemsetD8Async(char* to, unsigned char value, size_t bytes, void*) {
  if (!device().holds(to, bytes)) return kInvalidValue;
  std::memset(to, value, bytes);
  return 0;
}

int cuModuleLoadDataEx(void** module, const char* image, unsigned, int*, void**) {
  if (asked("old-driver")) return kUnsupportedPtx;
  if (!attempt([&] { device().modules.push_back(ptx::parse(image)); })) return kInvalidPtx;
  ptx::Program& program = device().modules.back();
  return program.target == (asked("sm_90") ? "sm_90" : "sm_86") ? give<void*>(module, &program)
                                                                : kInvalidValue;
}

int cuModuleGetFunction(void** function, ptx::Program* module, const char* name) {
  return module->entry == name ? give<void*>(function, module) : kNotFound;
}

int cuLaunchKernel(const ptx::Program* program, unsigned blocks, unsigned, unsigned,
                   unsigned threads, unsigned, unsigned, unsigned, Stream* stream,
                   void** parameters, void**) {
  if (blocks == 0 || threads != program->mostThreads || stream == nullptr) return kInvalidValue;
  std::vector<uint64_t> arguments;
  std::span<char> memory;
  for (size_t i = 0; i < program->functions.at(program->entry).parameters.size(); ++i) {
    const char* address = *static_cast<char**>(parameters[i]);
    memory = device().allocationOf(address, 0);
    if (memory.empty()) return kInvalidValue;
    arguments.push_back(reinterpret_cast<uintptr_t>(address));
  }
  return stream->submit([=] {
    const auto run = [&] { ptx::launch(*program, blocks, threads, arguments, memory); };
    if (!device().faulted)
      device().faulted =
          asked("fault") || (memory.size() <= kMostInterpretedBytes && !attempt(run));
    return 0;
  });
}

int cuStreamCreate(Stream** stream, unsigned) { return give(stream, &device().stream); }

int cuStreamSynchronize(const Stream* stream) {
  return stream->capturing ? kInvalidValue : device().faulted ? kIllegalAddress : 0;
}

// The default stream cannot be captured.
int cuStreamBeginCapture_v2(Stream* stream, int) {
  return stream == nullptr ? kInvalidValue : give(&stream->capturing, true);
}

int cuStreamEndCapture(Stream* stream, std::vector<Stream::Work>** graph) {
  return give(&stream->capturing, false) + give(graph, &stream->captured);
}

int cuGraphInstantiateWithFlags(void** executable, void* graph, unsigned long long) {
  return give(executable, graph);
}

int cuGraphLaunch(const std::vector<Stream::Work>* graph, Stream*) {
  return std::ranges::all_of(*graph, [](const Stream::Work& work) { return work() == 0; })
             ? 0
             : kInvalidValue;
}

int cuEventCreate(void** event, unsigned) {
  return give<void*>(event, &device().events.emplace_back());
}

int cuEventRecord(Clock::time_point* event, void*) { return give(event, Clock::now()); }

int cuEventElapsedTime(float* milliseconds, Clock::time_point* start, Clock::time_point* end) {
  return give(milliseconds, std::chrono::duration<float, std::milli>(*end - *start).count());
}
}
// NOLINTEND(readability-identifier-naming)
