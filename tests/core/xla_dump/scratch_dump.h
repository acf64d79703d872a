#pragma once

#include <QTemporaryDir>
#include <string>
#include <string_view>
#include <vector>

#include "core/xla_dump/dump.h"

namespace hloscope::test {

// A module of one of the real dumps in tests/dumps.
xla::CompilationPtr fixtureModule(std::string_view dump,
                                  const std::optional<std::string>& module = {});

// A module of one parameter and so many negations.
std::string chainOf(int negations, bool scheduled = false);

// A folder that a test fills with files.
class ScratchDump {
 public:
  std::string path() const { return folder_.path().toStdString(); }
  // `second` is its time. Returns its path.
  std::string add(const std::string& name, std::string_view contents, int second = 1000) const;
  // For module_0001.jit_f.
  std::string addOwn(const std::string& ending, std::string_view contents,
                     int second = 1000) const {
    return add("module_0001.jit_f." + ending, contents, second);
  }
  xla::Dump open() const { return xla::openDump(path()).value(); }

 private:
  QTemporaryDir folder_;
};

// "pass" for each step, with * after those that changed the module.
std::string passesOf(const xla::CompilationPtr& compilation);
std::string joined(const std::vector<std::string>& texts);

}  // namespace hloscope::test
