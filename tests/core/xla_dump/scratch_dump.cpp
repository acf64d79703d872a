#include "tests/core/xla_dump/scratch_dump.h"

#include <utime.h>
#include <filesystem>

#include "core/support/files.h"
#include "tests/support/fixtures.h"

namespace hloscope::test {

xla::CompilationPtr fixtureModule(std::string_view dump, const std::optional<std::string>& module) {
  const xla::Dump opened =
      xla::openDump(sourcePath(fmt::format("tests/dumps/{}.tar.xz", dump))).value();
  return opened.modules[xla::findModule(opened, module).value()];
}

std::string chainOf(int negations, bool scheduled) {
  std::string text = fmt::format("HloModule jit_f{}\n\nENTRY main {{\n  n0 = f32[8] parameter(0)\n",
                                 scheduled ? ", is_scheduled=true" : "");
  for (int i = 1; i <= negations; ++i)
    text += fmt::format("  n{} = f32[8] negate(n{})\n", i, i - 1);
  return text + "}\n";
}

std::string ScratchDump::add(const std::string& name, std::string_view contents, int second) const {
  const std::filesystem::path file = path() + "/" + name;
  std::filesystem::create_directories(file.parent_path());
  const utimbuf times{second, second};
  if (!writeFile(file, contents) || utime(file.c_str(), &times) != 0)
    qFatal("cannot write %s", file.c_str());
  return file;
}

std::string passesOf(const xla::CompilationPtr& compilation) {
  std::vector<std::string> passes;
  for (const StepPtr& step : Timeline(xla::makeStepSource(compilation)).allSteps())
    passes.push_back(step->pass + (step->changed() ? "*" : ""));
  return joined(passes);
}

std::string joined(const std::vector<std::string>& texts) {
  return fmt::format("{}", fmt::join(texts, " "));
}

}  // namespace hloscope::test
