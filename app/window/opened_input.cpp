#include "app/window/opened_input.h"

#include <QDir>
#include <QFileInfo>
#include <QStringDecoder>

#include "app/document/session_file.h"
#include "app/window/document_opening.h"
#include "core/load/load.h"
#include "core/xla_dump/dump.h"
#include "views/common/background_job.h"
#include "views/common/trace.h"
#include "views/text/text_view.h"

namespace hloscope {
namespace {

Loaded loadPath(const QString& path) {
  if (!path.startsWith(":/")) return loadFile(path.toStdString());
  QFile bundled(path);
  if (bundled.open(QFile::ReadOnly)) return load(bundled.readAll().toStdString());
  return {.diagnostics = {{.message = "there is no such example"}}};
}

// PowerShell writes UTF-16. Its lines are the same in UTF-8, which is what a listing takes.
std::string asUtf8(std::string text) {
  const QByteArrayView bytes(text.data(), std::ssize(text));
  const auto encoding = QStringConverter::encodingForData(bytes);
  if (!encoding) return text;
  return QString(QStringDecoder(*encoding).decode(bytes)).toStdString();
}

InputPtr share(OpenedInput input, views::SourceText source) {
  input.source = std::make_shared<const views::SourceText>(std::move(source));
  views::trace("module-read");
  return views::destroyedInBackground(std::make_shared<const OpenedInput>(std::move(input)));
}

Reading adopt(const QString& path, const QString& name, Loaded loaded) {
  std::string text = asUtf8(std::move(loaded.text));
  if (!loaded.modules.empty())
    return share({.path = path, .modules = std::move(loaded.modules)},
                 {name, std::move(text), std::move(loaded.diagnostics)});
  return tl::unexpected(LoadFailure{
      path, name, loaded.diagnostics,
      text.empty() ? nullptr : views::listSource(name, text, loaded.diagnostics, nullptr)});
}

Reading readDump(const QString& path, const std::stop_token& stop) {
  Result<xla::Dump> dump = xla::openDump(path.toStdString(), stop);
  if (!dump)
    return tl::unexpected(
        LoadFailure{path, displayName(path), {{.message = dump.error().message}}});
  views::SourceText source{displayName(path)};
  for (const std::string& problem : dump->problems)
    source.diagnostics.push_back({.severity = Severity::Warning, .message = problem});
  return share({.path = path, .dump = std::make_shared<const xla::Dump>(std::move(*dump))},
               std::move(source));
}

}  // namespace

size_t OpenedInput::moduleCount() const { return dump ? dump->modules.size() : modules.size(); }

std::string OpenedInput::nameOf(size_t module) const {
  return dump ? dump->modules[module]->name : modules[module]->header.name;
}

Result<size_t> OpenedInput::find(const std::optional<std::string>& choice) const {
  if (dump) return xla::findModule(*dump, choice);
  return choice ? findModule(modules, *choice) : 0;
}

Reading readPath(const QString& path, const std::stop_token& stop) {
  if (document::isSessionFile(path.toStdString())) {
    const Result<std::string> bytes = document::readSessionFile(path.toStdString());
    if (bytes) return readSession(path, displayName(path), *bytes, stop);
    return adopt(path, displayName(path), {.diagnostics = {{.message = bytes.error().message}}});
  }
  if (isOnDisk(path) && xla::isDump(path.toStdString())) return readDump(path, stop);
  return adopt(path, displayName(path), loadPath(path));
}

Reading readText(const QString& name, std::string text) {
  if (document::startsLikeSession(text)) return readSession({}, name, text, {});
  return adopt({}, name, load(std::move(text)));
}

QString displayName(const QString& path) {
  if (path == "-") return "standard input";
  const QString name = QFileInfo(QDir::cleanPath(QFileInfo(path).absoluteFilePath())).fileName();
  return name.isEmpty() ? path : name;
}

bool isOnDisk(const QString& path) {
  return !path.isEmpty() && path != "-" && !path.startsWith(":/");
}

}  // namespace hloscope
