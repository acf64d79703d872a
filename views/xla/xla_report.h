#pragma once

#include <QString>
#include <memory>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/analysis/source_lines.h"
#include "core/xla_dump/buffers.h"
#include "core/xla_dump/kernels.h"

namespace hloscope::views {

// What XLA wrote about a compilation's final module. Read off the window's thread, then never
// changed.
struct XlaReport {
  xla::CompilationPtr compilation;
  xla::Kernels kernels;  // with inferred thunks, if XLA wrote none
  std::vector<xla::KernelCode> code;
  xla::Buffers buffers;
  std::vector<int64_t> occupied, summed;  // for each time
  std::vector<xla::Option> options;
  std::optional<Device> device;
  std::vector<std::string> problems;

  // The timeline's last, so its ids are those of the selection.
  ModulePtr module;
  std::unordered_map<std::string_view, InstrId> ids;
  std::optional<SourceLines> sources;

  InstrId idOf(std::string_view name) const;      // None if the module has no such instruction
  QString sourceOf(std::string_view name) const;  // "model.py:15, 16"
};

using XlaReportPtr = std::shared_ptr<const XlaReport>;

XlaReportPtr readXlaReport(xla::CompilationPtr compilation, ModulePtr last);

}  // namespace hloscope::views
