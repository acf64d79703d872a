#include "views/text/dump_file_view.h"

#include <QRegularExpression>

#include "core/xla_dump/compilation.h"
#include "views/common/wording.h"

namespace hloscope::views {
namespace {

Result<std::string> readText(const xla::Compilation& compilation, const std::string& name) {
  const auto file = std::ranges::find_if(compilation.files, [&](const xla::File& each) {
    return each.path == name || each.name() == name;
  });
  if (file == compilation.files.end()) return fail("the dump has no such file");
  std::string bytes = HLO_TRY(compilation.read(*file));
  if (!name.ends_with(".pb")) return bytes;
  return load(std::move(bytes)).text;
}

ListingPtr listFile(const xla::Compilation& compilation, const std::string& file,
                    const QString& name) {
  const QString caption = shown(file);
  const Result<std::string> text = readText(compilation, file);
  if (!text) return makeListing(caption, {{"It cannot be read: " + shown(text.error().message)}});
  const bool hlo = text->starts_with("HloModule");
  const std::shared_ptr<Listing> listing =
      makeListing(caption, splitLines(*text, hlo ? Language::Hlo : Language::Plain));
  const QRegularExpression word(R"((?<![\w.\-]))" + QRegularExpression::escape(name) +
                                (hlo ? " = " : R"((?![\w.\-]))"));
  const auto found = std::ranges::find_if(
      listing->lines, [&](const ListingLine& line) { return line.text.contains(word); });
  if (!name.isEmpty() && found != listing->lines.end()) {
    listing->firstOfInterest = found->number - 1;
    found->changedWords = {
        {static_cast<int>(found->text.indexOf(word)), static_cast<int>(name.size())}};
  }
  return listing;
}

}  // namespace

void DumpFileView::open(std::shared_ptr<const xla::Compilation> compilation, std::string file,
                        QString name) {
  job_.run([compilation = std::move(compilation), file = std::move(file), name = std::move(name)](
               const std::stop_token&) { return listFile(*compilation, file, name); },
           [this](ListingPtr listing) { setListing(std::move(listing)); });
}

void DumpFileView::forget() {
  job_.cancel();
  setListing(nullptr);
}

}  // namespace hloscope::views
