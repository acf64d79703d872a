#include "app/window/document_opening.h"

#include "app/document/names.h"
#include "views/common/background_job.h"
#include "views/common/trace.h"
#include "views/text/text_view.h"

namespace hloscope {
namespace {

using document::Contents;
using document::Document;
using document::Part;
using Role = Subject::Role;

OpenedInput inputOf(const Part& part, Contents contents, const std::vector<Diagnostic>& warnings) {
  views::SourceText source{QString::fromStdString(part.name), std::move(contents.loaded.text),
                           std::move(contents.loaded.diagnostics)};
  // Lines in the window are those of the module's own text.
  for (const Diagnostic& warning : warnings)
    source.diagnostics.push_back({.severity = Severity::Warning, .message = warning.message});
  for (const std::string& problem : contents.dump ? contents.dump->problems : document::Names())
    source.diagnostics.push_back({.severity = Severity::Warning, .message = problem});
  return {.source = std::make_shared<const views::SourceText>(std::move(source)),
          .modules = std::move(contents.loaded.modules),
          .dump = std::move(contents.dump)};
}

InputPtr share(OpenedInput input) {
  return views::destroyedInBackground(std::make_shared<const OpenedInput>(std::move(input)));
}

Result<size_t> findModule(const OpenedInput& input, const std::optional<std::string>& choice) {
  return Contents{{input.modules}, input.dump}.findModule(choice);
}

class Opener {
 public:
  Opener(const Document& document, std::string name, std::stop_token stop)
      : document_(document), name_(std::move(name)), stop_(std::move(stop)) {}

  Result<InputPtr> open(const QString& path, const std::vector<Diagnostic>& warnings) {
    const Part& part = *document_.findPart(document_.input);
    input_ = inputOf(part, HLO_TRY(document::readContents(part, name_, stop_)), warnings);
    HLO_CHECK(add(document_.work));
    for (const document::ModuleWork& work : document_.otherModules) HLO_CHECK(add(work));
    opened_->view = document_.view;
    if (document_.lesson) HLO_CHECK(addLesson());
    input_.document = opened_;
    input_.path = path;
    InputPtr input = share(std::move(input_));
    nameAnnotatedBranches(subjectsOf(input));
    return input;
  }

 private:
  // A file gives an annotation's branch by its number, and the views go by its name.
  void nameAnnotatedBranches(std::span<const SubjectPtr> subjects) {
    for (auto& [module, annotations] : opened_->annotations) {
      std::map<std::string, std::string> names;
      for (size_t index = 0; index < subjects.size(); ++index)
        if (const OpenedDocument::Branch& branch = opened_->branches[index]; branch.under == module)
          names.emplace(std::to_string(names.size() + 1),
                        nameOf(*subjects[index], branch.recipe).toStdString());
      for (views::Annotation& annotation : annotations)
        if (const auto found = names.find(annotation.branch); found != names.end())
          annotation.branch = found->second;
    }
  }

  Status add(const document::ModuleWork& work) {
    const size_t module = HLO_TRY(findModule(input_, work.module));
    if (!opened_->annotations.emplace(module, work.annotations).second)
      return fail("the module '{}' is listed twice", input_.nameOf(module));
    for (const document::SavedBranch& saved : work.branches) {
      OpenedDocument::Branch branch{.under = module, .module = module};
      if (const std::string& part = saved.ownPart(); !part.empty()) {
        branch.input = HLO_TRY(otherInput(part));
        branch.module = HLO_TRY(findModule(*branch.input, saved.module));
        branch.role = saved.edited.empty() ? Role::Compared : Role::Edited;
        branch.label = QString::fromStdString(saved.label.empty() ? part : saved.label);
      }
      branch.recipe = HLO_TRY(
          recipeOf(saved.from, saved.whatIf, branch.input ? *branch.input : input_, branch.module));
      for (const document::SavedTimings& timed : saved.timings)
        branch.timings.push_back(
            {timed.step, timed.fingerprint, std::make_shared<const Timings>(timed.timings)});
      opened_->branches.push_back(std::move(branch));
    }
    return {};
  }

  Status addLesson() {
    std::vector<Diagnostic> told;
    opened_->lessonPart = document_.lesson;
    opened_->lesson = HLO_TRY(document::readLesson(*document_.lesson, told));
    opened_->progress = document_.progress;
    for (const auto& [name, named] : opened_->lesson->whatIfs) {
      const Result<Recipe> recipe =
          recipeOf(named.from, named.whatIf, input_, opened_->branches.front().module);
      if (!recipe) return failAt({named.line, 1}, "{}", recipe.error().message);
      opened_->lessonRecipes[name] = *recipe;
      if (!document::isBuiltInDevice(named.whatIf.device))
        opened_->lessonDevices.push_back(*document_.findPart(named.whatIf.device));
    }
    return {};
  }

  Result<InputPtr> otherInput(const std::string& name) {
    InputPtr& input = others_[name];
    const Part& part = *document_.findPart(name);
    if (!input)
      input = share(inputOf(part, HLO_TRY(document::readContents(part, name_, stop_)), {}));
    return input;
  }

  Result<Recipe> recipeOf(const std::optional<int64_t>& from, const views::WhatIf& whatIf,
                          const OpenedInput& input, size_t module) {
    HLO_CHECK(document::checkStart(from, whatIf,
                                   input.dump ? input.dump->modules[module].get() : nullptr));
    return Recipe{from, HLO_TRY(opened_->devices.usable(whatIf, document_))};
  }

  const Document& document_;
  std::string name_;
  std::stop_token stop_;
  OpenedInput input_;
  std::map<std::string, InputPtr> others_;
  std::shared_ptr<OpenedDocument> opened_ = std::make_shared<OpenedDocument>();
};

}  // namespace

bool OpenedDocument::Timed::isOf(const Module& module) const {
  return fingerprint.empty() || fingerprint == document::fingerprintOf(module);
}

std::string OpenedDocument::Timed::whyLeftOut() const {
  return fmt::format(
      "the times saved for the step '{}' are left out: they are of another module than the passes "
      "now give there",
      step);
}

Reading readSession(const QString& path, const QString& name, const std::string& bytes,
                    const std::stop_token& stop) {
  std::vector<Diagnostic> warnings;
  Result<InputPtr> input =
      document::readDocument(bytes, warnings).and_then([&](const Document& read) {
        return Opener(read, name.toStdString(), stop).open(path, warnings);
      });
  if (input) {
    views::trace("module-read");
    return std::move(*input);
  }
  const std::vector<Diagnostic> errors{
      {Severity::Error, input.error().where, input.error().message}};
  // A file that is written by hand is best shown with its fault.
  const bool shown = errors.front().where.line > 1 && QByteArrayView(bytes).isValidUtf8();
  return tl::unexpected(LoadFailure{
      path, name, errors, shown ? views::listSource(name, bytes, errors, nullptr) : nullptr});
}

std::vector<SubjectPtr> subjectsOf(const InputPtr& input) {
  std::vector<SubjectPtr> subjects;
  for (const OpenedDocument::Branch& branch : input->document->branches) {
    const InputPtr& own = branch.input ? branch.input : input;
    const auto same = std::ranges::find_if(subjects, [&](const SubjectPtr& each) {
      return each->input == own && each->module == branch.module && each->role == branch.role &&
             each->label == branch.label;
    });
    subjects.push_back(same != subjects.end() ? *same
                                              : std::make_shared<const Subject>(
                                                    own, branch.module, branch.role, branch.label));
  }
  return subjects;
}

}  // namespace hloscope
