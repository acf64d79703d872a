// A stand-in for libcuda.so.1, so that the runner's calls can be checked without a GPU. Its memory
// is the process's. It checks each launch against the PTX, but runs no kernel.

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <string>
#include <string_view>

namespace {

using Clock = std::chrono::steady_clock;

constexpr int kInvalidValue = 1, kNoDevice = 100, kUnsupportedPtx = 222, kNotFound = 500,
              kIllegalAddress = 700;
constexpr size_t kMemoryBytes = size_t{4} << 30;

struct Allocation {
  char* start;
  size_t bytes;
};

struct Device {
  std::deque<Allocation> allocations;
  std::deque<std::string> modules;
  std::deque<Clock::time_point> events;
  bool faulted = false, capturing = false;

  bool holds(const char* start, size_t bytes) const {
    return std::ranges::any_of(allocations, [&](const Allocation& own) {
      return start >= own.start && start + bytes <= own.start + own.bytes;
    });
  }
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

int occurrences(const std::string& text, const std::string& word) {
  int count = 0;
  for (size_t at = text.find(word); at != text.npos; at = text.find(word, at + 1)) ++count;
  return count;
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
  std::strncpy(name, "Test double (runs no kernels)", size);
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
  device().allocations.push_back({*memory, bytes});
  return bytes > 0 ? 0 : kInvalidValue;
}

int cuMemcpyHtoD_v2(char* to, const void* from, size_t bytes) {
  if (!device().holds(to, bytes)) return kInvalidValue;
  std::memcpy(to, from, bytes);
  return 0;
}

int cuMemcpyDtoH_v2(void* to, const char* from, size_t bytes) {
  if (device().capturing || !device().holds(from, bytes)) return kInvalidValue;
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

int cuModuleLoadDataEx(void** module, const void* image, unsigned, int*, void**) {
  if (asked("old-driver")) return kUnsupportedPtx;
  std::string& ptx = device().modules.emplace_back(static_cast<const char*>(image));
  const std::string target = asked("sm_90") ? ".target sm_90" : ".target sm_86";
  return occurrences(ptx, target) == 1 ? give<void*>(module, &ptx) : kInvalidValue;
}

int cuModuleGetFunction(void** function, void* module, const char* name) {
  const int found =
      occurrences(*static_cast<std::string*>(module), ".entry " + std::string(name) + "(");
  return found == 1 ? give(function, module) : kNotFound;
}

int cuLaunchKernel(void* function, unsigned blocks, unsigned, unsigned, unsigned threads, unsigned,
                   unsigned, unsigned, void*, void** parameters, void**) {
  const std::string& ptx = *static_cast<std::string*>(function);
  if (blocks == 0 || occurrences(ptx, ".maxntid " + std::to_string(threads) + ",") != 1)
    return kInvalidValue;
  for (int i = 0; i < occurrences(ptx, ".param .u64 hlo_"); ++i)
    if (!device().holds(*static_cast<char**>(parameters[i]), 0)) return kInvalidValue;
  device().faulted = asked("fault");
  return 0;
}

int cuStreamCreate(void** stream, unsigned) { return give<void*>(stream, &device().capturing); }

int cuStreamSynchronize(void*) {
  return device().capturing ? kInvalidValue : device().faulted ? kIllegalAddress : 0;
}

// The default stream cannot be captured.
int cuStreamBeginCapture_v2(void* stream, int) {
  return stream == nullptr ? kInvalidValue : give(&device().capturing, true);
}

int cuStreamEndCapture(void*, void** graph) {
  return give(&device().capturing, false) + give<void*>(graph, &device());
}

int cuGraphInstantiateWithFlags(void** executable, void* graph, unsigned long long) {
  return give(executable, graph);
}

int cuGraphLaunch(void* executable, void*) { return executable == &device() ? 0 : kInvalidValue; }

int cuEventCreate(void** event, unsigned) {
  return give<void*>(event, &device().events.emplace_back());
}

int cuEventRecord(Clock::time_point* event, void*) { return give(event, Clock::now()); }

int cuEventElapsedTime(float* milliseconds, Clock::time_point* start, Clock::time_point* end) {
  return give(milliseconds, std::chrono::duration<float, std::milli>(*end - *start).count());
}
}
// NOLINTEND(readability-identifier-naming)
