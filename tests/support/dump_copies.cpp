#include "tests/support/dump_copies.h"

#include <QtGlobal>
#include <filesystem>

#include "core/support/files.h"
#include "core/xla_dump/dump.h"
#include "tests/support/fixtures.h"

namespace hloscope::test {
namespace {

void write(const std::string& folder, std::string_view name, std::string_view contents) {
  std::filesystem::create_directories(folder);
  if (!writeFile(fmt::format("{}/{}", folder, name), contents))
    qFatal("cannot write to %s", folder.c_str());
}

}  // namespace

void copyDump(std::string_view name, const std::string& folder,
              const std::function<bool(std::string_view)>& wanted) {
  const xla::Dump dump =
      xla::openDump(sourcePath(fmt::format("tests/dumps/{}.tar.xz", name))).value();
  const xla::Storage& storage = *dump.modules[0]->storage;
  for (const xla::File& file : storage.files)
    if (!wanted || wanted(file.name())) write(folder, file.name(), storage.read(file).value());
}

void addVisualiserPage(const std::string& folder) {
  write(folder, "main.7.module_0001.jit_block._fusion.html",
        R"(const frames = [
[0, "Not considering fusion of producer |fusion.13| into consumer |fusion.15| due to: )"
        R"(will execute slower if fused", ""],
[0, "Not fusing siblings |fusion.16| and |fusion.6| due to: fusion.16 and fusion.6 are connected", ""]
];)");
}

}  // namespace hloscope::test
