// Says what works on this machine by trying it.

#include "app/commands/doctor.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "app/commands/input.h"
#include "core/text/parser.h"
#include "gpu/compile/compiler.h"
#include "gpu/run.h"

namespace hloscope {
namespace {

struct Finding {
  std::string name;
  bool works;
  std::string detail;  // what it runs on, or what would make it work
};

// Each takes the array x.
struct Trial {
  std::string_view needs, instruction;
};
constexpr Trial kKernels{"kernels", "f32[1,4,4] add(x, x)"};
constexpr Trial kMath{"libdevice", "f32[1,4,4] sine(x)"};
constexpr std::array kLibraries{
    Trial{"cuBLAS", "f32[1,4,1,4] dot(x, x), lhs_contracting_dims={2}, rhs_contracting_dims={2}"},
    Trial{"cuDNN", "f32[1,1,1] convolution(x, x), window={size=4}, dim_labels=b0f_o0i->b0f"},
    Trial{"cuFFT", "c64[1,4,3] fft(x), fft_type=RFFT, fft_length={4}"}};

Module moduleOf(const Trial& trial) {
  return parseModule(
             fmt::format(
                 "HloModule trial\nENTRY main {{\n x = f32[1,4,4] parameter(0)\n y = {}\n}}",
                 trial.instruction))
      .value();
}

// The device's name, if the target gives the interpreter's result.
Result<std::string> attempt(const Trial& trial, gpu::RunOptions options) {
  const Module module = moduleOf(trial);
  options.wantOutputs = true;
  options.repeats = 1;
  const gpu::RunResult got = HLO_TRY(gpu::run(module, options));
  options.target = gpu::Target::Interpreter;
  const gpu::RunResult want = HLO_TRY(gpu::run(module, options));
  const Literal &ours = got.outputs.front(), &right = want.outputs.front();
  for (int64_t i = 0; i < right.shape().elementCount(); ++i)
    if (!(std::abs(ours.number(i) - right.number(i)) < 1e-3))
      return fail("a wrong result, {} for {}; please report this", ours.number(i), right.number(i));
  return got.timings.device;
}

Finding findingOf(std::string name, const Result<std::string>& outcome) {
  return {std::move(name), outcome.has_value(), outcome ? *outcome : outcome.error().message};
}

void examineGpu(const std::string& runner, std::vector<Finding>& findings) {
  const Result<gpu::Gpu> found = gpu::findGpu(runner);
  if (!found) {
    findings.push_back({"cuda", false,
                        found.error().message +
                            ". It takes an NVIDIA GPU and its driver, here or through --runner"});
    return;
  }
  const gpu::RunOptions options{.target = gpu::Target::Cuda, .runner = runner, .gpu = *found};
  findings.push_back(findingOf("cuda", attempt(kKernels, options)));
  if (!findings.back().works) return;
  findings.push_back(findingOf(fmt::format("cuda: {}", kMath.needs), attempt(kMath, options)));
  for (const Trial& trial : kLibraries)
    findings.push_back(findingOf(fmt::format("cuda: {}", trial.needs), attempt(trial, options)));
}

std::string toText(const std::vector<Finding>& findings) {
  std::string text;
  for (const auto& [name, works, detail] : findings)
    text += fmt::format("{:<17}{:<5}{}\n", name, works ? "yes" : "no", detail);
  return text;
}

std::string toJson(const std::vector<Finding>& findings) {
  nlohmann::ordered_json json;
  for (const auto& [name, works, detail] : findings)
    json["checks"].push_back({{"name", name}, {"ok", works}, {"detail", detail}});
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace

int doctorCommand(const DoctorArguments& arguments) {
  std::vector<Finding> findings;
  for (const gpu::Target target : {gpu::Target::Interpreter, gpu::Target::Host, gpu::Target::Simt})
    findings.push_back(
        findingOf(std::string(spelling(target)), attempt(kMath, {.target = target})));
  // A GPU is optional, but these come with hloscope.
  const bool isSound = std::ranges::all_of(findings, &Finding::works);
  findings.push_back(findingOf(
      "PTX",
      gpu::compileKernels(moduleOf(kMath), h100(), gpu::KernelLanguage::Ptx).map([](const auto&) {
        return std::string("kernels with math functions compile for a GPU");
      })));
  examineGpu(arguments.runner, findings);
  const Status written = writeOutput("", (arguments.json ? toJson : toText)(findings));
  if (!written) return reportError("hloscope", written.error());
  return isSound ? kExitDone : kExitBadInput;
}

}  // namespace hloscope
