#pragma once

#include <QDir>
#include <functional>

#include "core/xla_dump/storage.h"
#include "tests/app/window/driver.h"

namespace hloscope::test {

// Writes the files of an archived dump, or those that pass, into a folder of the driver's.
inline QString unpack(const Driver& app, const QString& name,
                      const std::function<bool(const QString&)>& wanted = {}) {
  const xla::StoragePtr storage = xla::openArchive(dumpPath(name).toStdString()).value();
  QDir().mkpath(app.pathOf(name));
  for (const xla::File& file : storage->files)
    if (const QString its = std::string(file.name()).c_str(); !wanted || wanted(its))
      app.write(name + "/" + its, QByteArray::fromStdString(storage->read(file).value()));
  return app.pathOf(name);
}

}  // namespace hloscope::test
