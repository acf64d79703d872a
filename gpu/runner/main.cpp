// hloscope-runner: runs a bundle on the GPU of a machine that has nothing but the driver.

#include <poll.h>
#include <unistd.h>
#include <charconv>
#include <cstdio>
#include <fstream>
#include <iostream>
#include <sstream>
#include <thread>

#include "gpu/plan/bundle.h"
#include "gpu/runtime/cuda/cuda_backend.h"

namespace hloscope::gpu {
namespace {

constexpr std::string_view kUsage = R"(Usage: hloscope-runner [BUNDLE] [OPTIONS]

Runs a bundle from `hloscope compile` on the first visible GPU and prints its timings as one
line of JSON. Without BUNDLE, or with -, the bundle is read from standard input.

  --repeat N          time N runs (default: until the median is steady)
  --loop-limit S      give up on a loop after S seconds (default: 60)
  --cache warm|cold   cold flushes the L2 cache before each kernel
  --outputs           follow the JSON line with the results' bytes
  --probe             read no bundle; only name the GPU
  --bandwidth         read no bundle; measure the GPU's copy bandwidth
)";

struct Options {
  std::string path = "-";
  MeasureOptions measure;
  bool outputs = false, probe = false, bandwidth = false, help = false;
};

Result<Options> parseOptions(std::span<char*> words) {
  Options options;
  for (size_t at = 1; at < words.size(); ++at) {
    const std::string_view word = words[at];
    const auto value = [&] { return std::string_view(++at < words.size() ? words[at] : ""); };
    if (word == "--repeat") {
      const std::string_view text = value();
      int64_t count = 0;
      if (std::from_chars(text.begin(), text.end(), count).ptr != text.end() || count < 1)
        return fail("--repeat needs a whole number of at least 1");
      options.measure.repeats = count;
    } else if (word == "--loop-limit") {
      const std::string_view text = value();
      double& seconds = options.measure.loopSeconds = 0;
      if (std::from_chars(text.begin(), text.end(), seconds).ptr != text.end() || !(seconds > 0))
        return fail("--loop-limit needs a number of seconds above 0");
    } else if (word == "--cache") {
      const std::string_view state = value();
      if (state != "warm" && state != "cold") return fail("--cache needs warm or cold");
      options.measure.coldCache = state == "cold";
    } else if (word == "--outputs") {
      options.outputs = true;
    } else if (word == "--probe") {
      options.probe = true;
    } else if (word == "--bandwidth") {
      options.bandwidth = true;
    } else if (word == "--help" || word == "-h") {
      options.help = true;
    } else if (word.starts_with('-') && word != "-") {
      return fail("unknown option {}", word);
    } else {
      options.path = word;
    }
  }
  return options;
}

Result<Bundle> readBundle(const std::string& path) {
  std::ostringstream data;
  if (path == "-") {
    data << std::cin.rdbuf();
  } else if (const std::ifstream file(path, std::ios::binary); file) {
    data << file.rdbuf();
  } else {
    return fail("cannot read {}", path);
  }
  return decodeBundle(data.view());
}

Status runBundle(const Bundle& bundle, const Options& options, CudaBackend& gpu,
                 RunnerReply& reply) {
  const Plan& plan = bundle.plan;
  HLO_CHECK(gpu.load(bundle));
  HLO_CHECK(writeConstants(plan, gpu));
  if (!bundle.inputs) HLO_CHECK(writeRandomArguments(plan, gpu));
  for (size_t i = 0; bundle.inputs && i < plan.arguments.size(); ++i)
    HLO_CHECK(
        gpu.write(plan.arguments[i].region.offset, std::as_bytes(std::span((*bundle.inputs)[i]))));
  reply.measurements = HLO_TRY(measure(plan, gpu, options.measure));
  if (!options.outputs) return {};
  for (const Array& result : plan.results) {
    std::string& bytes = reply.outputs.emplace_back(result.region.bytes, '\0');
    HLO_CHECK(gpu.read(result.region.offset, std::as_writable_bytes(std::span(bytes))));
  }
  return {};
}

Result<std::string> answer(const Options& options) {
  const bool hasBundle = !options.probe && !options.bandwidth;
  const Bundle bundle = hasBundle ? HLO_TRY(readBundle(options.path)) : Bundle();
  const std::unique_ptr<CudaBackend> gpu = HLO_TRY(CudaBackend::open());
  RunnerReply reply{.device = gpu->deviceName(), .computeCapability = gpu->computeCapability()};
  if (options.bandwidth) reply.copyBytesPerSecond = HLO_TRY(gpu->measureCopyBytesPerSecond());
  if (hasBundle) HLO_CHECK(runBundle(bundle, options, *gpu, reply));
  return encodeReply(bundle.plan, reply);
}

// A cancelled run must not keep the GPU busy, and no signal passes a shell or ssh.
void endWhenNobodyListens() {
  std::thread([] {
    pollfd output{STDOUT_FILENO, 0, 0};
    while (poll(&output, 1, -1) < 0 && errno == EINTR) {
    }
    if ((output.revents & (POLLHUP | POLLERR)) != 0) _exit(1);
  }).detach();
}

int runnerMain(std::span<char*> words) {
  std::ios::sync_with_stdio(false);
  const Result<Options> options = parseOptions(words);
  if (!options) {
    std::cerr << "hloscope-runner: error: " << options.error().message << "\n\n" << kUsage;
    return 2;
  }
  if (options->help) {
    std::cout << kUsage;
    return 0;
  }
  endWhenNobodyListens();
  const Result<std::string> reply = answer(*options);
  std::cout << (reply ? *reply : encodeReply(reply.error())) << std::flush;
  return reply && std::cout ? 0 : 1;
}

}  // namespace
}  // namespace hloscope::gpu

int main(int argc, char** argv) {
  try {
    return hloscope::gpu::runnerMain({argv, static_cast<size_t>(argc)});
  } catch (const std::exception& error) {
    std::cerr << "hloscope-runner: error: " << error.what() << '\n';
    return 1;
  }
}
