#include <cstdio>
#include <filesystem>

#include "app/commands/commands.h"
#include "app/commands/input.h"
#include "app/commands/json_reports.h"
#include "app/commands/session_input.h"
#include "core/support/files.h"
#include "core/text/printer.h"
#include "passes/layout/channels.h"

namespace hloscope {
namespace {

Status dumpStep(const std::filesystem::path& folder, size_t index, const Step& step) {
  std::error_code problem;
  std::filesystem::create_directories(folder, problem);
  if (problem) return fail("cannot create {}: {}", folder.string(), problem.message());
  return writeOutput(folder / fmt::format("{:04}.{}.hlo", index, step.pass),
                     printModule(*step.module));
}

Result<std::shared_ptr<ChannelTable>> readChannels(const std::string& path) {
  std::error_code unreadable;
  if (!std::filesystem::exists(path, unreadable)) return std::make_shared<ChannelTable>();
  Result<ChannelTable> table = ChannelTable::fromText(HLO_TRY(readFile(path)));
  if (!table) return fail("{}:{}: {}", path, table.error().where.line, table.error().message);
  return std::make_shared<ChannelTable>(std::move(*table));
}

Result<PipelineOptions> optionsOf(const Input& input, const OptArguments& arguments) {
  PipelineOptions options = HLO_TRY(pipelineOptions(arguments.pipeline, input));
  options.freeResultLayout = arguments.freeResultLayout;
  options.executionThreads = arguments.executionThreads;
  if (!arguments.channels.empty()) options.channels = HLO_TRY(readChannels(arguments.channels));
  if (arguments.verbose)
    options.log = [](const std::string& line) { std::fputs((line + '\n').c_str(), stderr); };
  return options;
}

// Steps are written out as they come and then let go, since each holds a module.
Status optimize(Input& input, const OptArguments& arguments) {
  const PipelineOptions options = HLO_TRY(optionsOf(input, arguments));
  const std::unique_ptr<StepSource> source =
      HLO_TRY(makePipeline(std::move(input.module), options));
  std::vector<std::string> report;
  StepPtr last;
  for (size_t index = 0; const StepPtr step = source->next(); ++index) {
    if (!arguments.dumpTo.empty() && (index == 0 || step->changed()))
      HLO_CHECK(dumpStep(arguments.dumpTo, index, *step));
    if (!arguments.report.empty() && index > 0) report.push_back(stepToJson(*step));
    last = step;
  }
  // A failed pass still gets its report, which says how far the pipeline came.
  if (!arguments.report.empty())
    HLO_CHECK(writeOutput(arguments.report,
                          fmt::format("{{\"steps\":[\n{}\n]}}\n", fmt::join(report, ",\n"))));
  if (last->failure) return tl::unexpected(*last->failure);
  if (options.channels) HLO_CHECK(writeFile(arguments.channels, options.channels->toText()));
  // Standard output has room for only one of the two.
  if (arguments.report == "-" && arguments.output.empty()) return {};
  return writeOutput(arguments.output, printModule(*last->module));
}

}  // namespace

int optCommand(const OptArguments& arguments) {
  std::optional<Input> input = openInput(arguments);
  if (!input) return kExitBadInput;
  const Status done = optimize(*input, arguments);
  return done ? kExitDone : reportError(input->path, done.error());
}

}  // namespace hloscope
