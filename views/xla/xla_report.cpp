#include "views/xla/xla_report.h"

#include "views/source/source_index.h"

namespace hloscope::views {

InstrId XlaReport::idOf(std::string_view name) const {
  const auto found = ids.find(name);
  return found == ids.end() ? InstrId::None : found->second;
}

QString XlaReport::sourceOf(std::string_view name) const {
  const InstrId id = idOf(name);
  return id == InstrId::None ? QString() : placesText(sources->linesOf((*module)[id]));
}

XlaReportPtr readXlaReport(xla::CompilationPtr compilation, ModulePtr last) {
  auto report = std::make_shared<XlaReport>(
      XlaReport{.compilation = std::move(compilation), .module = std::move(last)});
  const xla::Compilation& dump = *report->compilation;
  const Module& module = *report->module;
  for (const CompId computation : module.computations())
    for (const InstrId id : module[computation].instructions) report->ids[module[id].name] = id;
  report->sources.emplace(module);

  report->kernels = xla::readKernels(dump);
  if (report->kernels.file.empty() && module.header.scheduled && module.header.verified)
    report->kernels.thunks = xla::inferThunks(module);
  report->code = xla::indexCode(dump);
  report->buffers = xla::readBuffers(dump);
  report->occupied = xla::occupiedBytes(report->buffers);
  report->summed = xla::summedBytes(report->buffers);
  report->device = xla::readTargetDevice(dump);

  report->problems = report->kernels.problems;
  std::ranges::copy(report->buffers.problems, std::back_inserter(report->problems));
  if (Result<std::vector<xla::Option>> options = xla::readOptions(dump))
    report->options = std::move(*options);
  else
    report->problems.push_back(options.error().message);
  return report;
}

}  // namespace hloscope::views
