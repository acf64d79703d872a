#include "app/window/document_capture.h"

#include <QFileInfo>
#include <set>

#include "app/document/names.h"
#include "core/support/files.h"
#include "views/text/text_view.h"

namespace hloscope {
namespace {

using document::Part;
using Role = Subject::Role;
using PackedDumps = std::map<std::vector<xla::CompilationPtr>, std::string>;

// As Contents::findModule() takes it. One that is alone needs no name.
std::optional<std::string> nameOfModule(const OpenedInput& input, size_t module) {
  if (input.dump) return input.dump->modules[module]->stem;
  if (input.modules.size() == 1) return std::nullopt;
  const Result<size_t> found = input.find(input.nameOf(module));
  if (found && *found == module) return input.nameOf(module);
  return std::to_string(module + 1);
}

class Composer {
 public:
  Composer(const Capture& capture, PackedDumps& known) : capture_(capture), known_(known) {}

  Result<document::Document> compose() {
    if (const auto& opened = capture_.input->document) {
      document_.lesson = opened->lessonPart;
      for (const Part& device : opened->lessonDevices)
        if (document_.findPart(device.name) == nullptr) addPart(device);
    }
    document_.input = HLO_TRY(partFor(capture_.input));
    document_.view = capture_.view;
    document_.progress = capture_.progress;
    document_.work = HLO_TRY(workOn(capture_.module));
    for (const size_t module : modulesUsed(capture_.input))
      if (module != capture_.module) document_.otherModules.push_back(HLO_TRY(workOn(module)));
    known_ = std::move(packed_);
    return std::move(document_);
  }

 private:
  std::set<size_t> modulesUsed(const InputPtr& input) const {
    std::set<size_t> modules;
    for (const Capture::Branch& branch : capture_.branches)
      if (branch.subject->input == input) modules.insert(branch.subject->module);
    for (const auto& [module, annotations] : capture_.annotations)
      if (input == capture_.input && !annotations.empty()) modules.insert(module);
    return modules;
  }

  std::string addPart(Part part) {
    part.name = document::freePartName(part.name, names_);
    names_.push_back(part.name);
    return document_.parts.emplace_back(std::move(part)).name;
  }

  Result<std::string> partFor(const InputPtr& input) {
    if (const auto found = inputs_.find(input); found != inputs_.end()) return found->second;
    std::string name = input->source->name.toStdString();
    if (!input->dump)
      return inputs_[input] = addPart(document::makePart(
                 std::move(name), document::textOf(input->modules, input->source->text)));
    std::vector<xla::CompilationPtr> modules;
    for (const size_t module : modulesUsed(input)) modules.push_back(input->dump->modules[module]);
    packed_[modules] =
        known_.contains(modules) ? known_[modules] : HLO_TRY(document::packDump(modules));
    return inputs_[input] = addPart({std::move(name), packed_[modules], true});
  }

  Result<std::string> deviceFor(const std::string& device) {
    if (document::isBuiltInDevice(device)) return device;
    const Result<std::string> text = readFile(device);
    if (!text) return fail("the device's description {}: {}", device, text.error().message);
    Part part = document::makePart(
        QFileInfo(QString::fromStdString(device)).fileName().toStdString(), *text);
    if (document::isBuiltInDevice(part.name)) part.name += ".txtpb";
    const auto same = std::ranges::find(document_.parts, part.bytes, &Part::bytes);
    return same != document_.parts.end() ? same->name : addPart(std::move(part));
  }

  std::vector<document::SavedTimings> timingsOf(const Capture::Branch& branch) {
    std::vector<document::SavedTimings> saved;
    const std::vector<StepPtr>& steps = branch.record->steps;
    for (size_t index = 0; index < steps.size(); ++index) {
      const ModulePtr& module = steps[index]->module;
      const auto found = capture_.timings.find(module);
      if (found != capture_.timings.end() && found->second && timed_.insert(module).second)
        saved.push_back({document::stepName(steps, index, branch.record->origin),
                         document::fingerprintOf(*module), *found->second});
    }
    for (const OpenedDocument::Timed& each : branch.waiting)
      saved.push_back({each.step, each.fingerprint, *each.timings});
    return saved;
  }

  Result<document::SavedBranch> save(const Capture::Branch& branch) {
    const Subject& subject = *branch.subject;
    document::SavedBranch saved{.from = branch.recipe.snapshot,
                                .whatIf = branch.recipe.whatIf,
                                .timings = timingsOf(branch)};
    saved.whatIf.device = HLO_TRY(deviceFor(saved.whatIf.device));
    if (subject.role == Role::Opened) return saved;
    (subject.role == Role::Edited ? saved.edited : saved.compared) =
        HLO_TRY(partFor(subject.input));
    saved.module = nameOfModule(*subject.input, subject.module);
    if (subject.label.toStdString() != saved.ownPart()) saved.label = subject.label.toStdString();
    return saved;
  }

  Result<document::ModuleWork> workOn(size_t module) {
    document::ModuleWork work{.module = nameOfModule(*capture_.input, module)};
    std::map<std::string, size_t> numbers;
    for (const Capture::Branch& branch : capture_.branches) {
      if (branch.under != module) continue;
      work.branches.push_back(HLO_TRY(save(branch)));
      numbers.emplace(branch.record->name.toStdString(), work.branches.size());
    }
    if (work.branches.empty()) work.branches.emplace_back();
    if (capture_.annotations.contains(module)) work.annotations = capture_.annotations.at(module);
    // Another build may word a branch's name otherwise.
    for (views::Annotation& annotation : work.annotations)
      if (const auto found = numbers.find(annotation.branch); found != numbers.end())
        annotation.branch = std::to_string(found->second);
    return work;
  }

  const Capture& capture_;
  PackedDumps &known_, packed_;
  document::Document document_;
  document::Names names_{std::string(document::kSettingsPart), std::string(document::kLessonPart)};
  std::map<InputPtr, std::string> inputs_;
  std::set<ModulePtr> timed_;  // branches share steps
};

}  // namespace

Result<std::string> SessionWriter::write(const Capture& capture) {
  const std::scoped_lock lock(mutex_);
  return document::writeDocument(HLO_TRY(Composer(capture, packed_).compose()));
}

}  // namespace hloscope
