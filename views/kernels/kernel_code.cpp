#include "views/kernels/kernel_code.h"

#include <QDir>
#include <QTemporaryDir>
#include <set>

#include "core/analysis/extraction.h"
#include "core/support/files.h"
#include "core/text/printer.h"
#include "core/xla_dump/kernels.h"
#include "views/common/wording.h"
#include "views/kernels/worker_call.h"

namespace hloscope::views {
namespace {

// A kernel takes some 20 ms. In a larger module, only the one that was asked for is compiled.
constexpr size_t kMaxCompiledTogether = 150;

QString nameOf(Language language) { return language == Language::Ptx ? "PTX" : "LLVM IR"; }

ListingPtr listCode(QString caption, std::string_view text, Language language) {
  std::vector<ListingLine> lines = splitLines(text, language);
  const auto entry = std::ranges::find_if(lines, [](const ListingLine& line) {
    return line.text.startsWith("define ") || line.text.contains(".entry ");
  });
  // A pane starts a few lines above what is of interest.
  const int start = entry == lines.end() ? 0 : entry->number + 5;
  const std::shared_ptr<Listing> listing = makeListing(std::move(caption), std::move(lines));
  listing->firstOfInterest = start;
  return listing;
}

ListingPtr listNothing(QString caption, const QString& why) {
  return makeListing(std::move(caption), {{why}});
}

// The name in XLA's final module, if the kernel lasts until then.
std::optional<std::string> finalName(const ComparedModule& side, InstrId kernel) {
  const Branch& branch = *side.branch;
  if (!branch.compilation || !branch.complete) return std::nullopt;
  const Module &own = *side.step().module, &last = *branch.steps.back()->module;
  const InstrId id = side.module.get() == &own
                         ? kernel
                         : own.findInstruction((*side.module)[kernel].name).value_or(InstrId::None);
  if (!last.contains(id) || last[id].op != own[id].op || !own.header.scheduled) return std::nullopt;
  return last[id].name;
}

Result<ListingPtr> findXlas(const xla::Compilation& compilation, const std::string& name,
                            Language language) {
  const xla::Kernels kernels = xla::readKernels(compilation);
  QString caption = "XLA's " + nameOf(language);
  const auto thunk = std::ranges::find(kernels.thunks, name, &xla::Thunk::instruction);
  if (thunk != kernels.thunks.end() && thunk->launch)
    caption += " · " + shown(xla::toString(thunk->launch->grid)) + " blocks of " +
               shown(xla::toString(thunk->launch->threads)) + " threads, " +
               bytesText(thunk->launch->sharedBytes) + " shared";
  const std::vector<xla::KernelCode> index = xla::indexCode(compilation);
  std::optional<xla::File> file;
  if (const xla::KernelCode* code = xla::findCode(index, kernels.kernelOf(name)))
    file = language == Language::Ptx ? code->ptx
           : code->optimizedLlvm     ? code->optimizedLlvm
                                     : code->llvm;
  if (!file) return listNothing(caption, "The dump has no " + nameOf(language) + " for it.");
  return listCode(caption + " · " + shown(file->name()), HLO_TRY(compilation.read(*file)),
                  language);
}

// A launch has its instruction's name, perhaps followed by ".part" or "#2".
std::string ownerOf(std::string launch, const std::set<std::string_view>& names) {
  while (!names.contains(launch) && launch.find_last_of(".#") != std::string::npos)
    launch.erase(launch.find_last_of(".#"));
  return launch;
}

}  // namespace

ListingPtr listKernel(const Module& module, InstrId kernel) {
  std::vector<ListingLine> lines;
  const auto add = [&](const QString& start, InstrId id) {
    const std::string text =
        printInstruction(module, module[id], {.metadata = false, .maxConstantElements = 16});
    lines.push_back({start + shown(text, kMaxLineLength), static_cast<int>(lines.size()) + 1, id});
  };
  add("", kernel);
  if (module[kernel].op == Op::Fusion)
    for (const Computation& body = module[module[kernel].callees.front()];
         const InstrId id : body.instructions)
      add(id == body.root ? "  ROOT " : "  ", id);
  return makeListing("HLO of " + shown(module[kernel].name), std::move(lines));
}

Result<ListingPtr> CodeFinder::find(const ComparedModule& side, InstrId kernel, Language language,
                                    const std::stop_token& stop) {
  if (const std::optional<std::string> name = finalName(side, kernel))
    return findXlas(*side.branch->compilation, *name, language);
  return findOurs(side, kernel, language, stop);
}

Result<ListingPtr> CodeFinder::findOurs(const ComparedModule& side, InstrId kernel,
                                        Language language, const std::stop_token& stop) {
  const std::string& device = side.branch->whatIf.device;
  const bool alone = side.estimates.kernels.size() > kMaxCompiledTogether;
  const QString caption = "Our " + nameOf(language) +
                          (side.branch->origin == Origin::Xla ? " for XLA's fusion" : "") +
                          ", for " + shown(device.substr(device.rfind('/') + 1)) +
                          (alone ? " · compiled apart from the module" : "");
  const auto list = [&](const Files& files) {
    const auto found = files.find((*side.module)[kernel].name);
    return found != files.end()
               ? listCode(caption, found->second, language)
               : listNothing(caption,
                             "No code is generated for it: it calls a library, or is free.");
  };
  if (alone)
    return list(HLO_TRY(compile(extractInstruction(*side.module, kernel), device, language, stop)));

  const std::scoped_lock lock(mutex_);
  if (module_.lock() != side.module || device_ != device) compiled_.clear();
  module_ = side.module;
  device_ = device;
  if (!compiled_.contains(language)) {
    Files files = HLO_TRY(compile(*side.module, device, language, stop));
    compiled_[language] = std::move(files);
  }
  return list(compiled_[language]);
}

Result<CodeFinder::Files> CodeFinder::compile(const Module& module, const std::string& device,
                                              Language language,
                                              const std::stop_token& stop) const {
  const QTemporaryDir folder;
  if (!folder.isValid()) return fail("{}", folder.errorString().toStdString());
  HLO_CHECK(
      callWorker(program_,
                 {"compile", "-", "--passes", "none", "--device=" + QString::fromStdString(device),
                  "--emit", language == Language::Ptx ? "ptx" : "llvm", "-o", folder.path()},
                 module, stop));
  std::set<std::string_view> names;
  for (const InstrId id : findLaunches(module)) names.insert(module[id].name);
  Files files;
  for (const QFileInfo& file : QDir(folder.path()).entryInfoList(QDir::Files | QDir::Hidden))
    files[ownerOf(file.completeBaseName().toStdString(), names)] +=
        HLO_TRY(readFile(file.filePath().toStdString()));
  return files;
}

}  // namespace hloscope::views
