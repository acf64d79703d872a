#pragma once

#include <QString>
#include <map>
#include <span>

#include "core/analysis/source_lines.h"

namespace hloscope::views {

// Which instructions each line of the user's program made. As for `explain --line`, a fusion stands
// for those inside it, and a reducer is part of its caller.
class SourceIndex {
 public:
  struct Line {
    std::vector<InstrId> own;
    std::vector<InstrId> called;  // made further down the stack, in what the line calls

    const std::vector<InstrId>& made() const { return own.empty() ? called : own; }
  };
  using Lines = std::map<int64_t, Line>;

  explicit SourceIndex(ModulePtr module);

  const ModulePtr& module() const { return module_; }
  // As the metadata names them, those with the most instructions first.
  const std::vector<std::string>& files() const { return files_; }
  const Lines& linesIn(const std::string& file) const;
  std::vector<SourceLine> linesOf(InstrId id) const;  // none if the module lacks it

 private:
  ModulePtr module_;
  SourceLines source_;
  std::map<std::string, Lines> lines_;
  std::vector<std::string> files_;
};

// The last part of a path from any system.
QString fileNameOf(std::string_view path);
// "model.py:16, 18; loss.py:4", for lines in ascending order.
QString placesText(std::span<const SourceLine> lines);

}  // namespace hloscope::views
