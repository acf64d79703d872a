#include "views/annotations/annotation_model.h"

#include <QUndoStack>

namespace hloscope::views {
namespace {

QString describe(const QString& verb, const Annotation& annotation) {
  QString kind = QString::fromUtf8(kAnnotationKindNames[static_cast<size_t>(annotation.kind)]);
  kind[0] = kind[0].toUpper();
  return verb + " " + kind;
}

}  // namespace

class AnnotationModel::Change final : public QUndoCommand {
 public:
  Change(const QString& description, AnnotationModel& model, Annotations other)
      : QUndoCommand(description),
        model_(model),
        module_(model.module_),
        other_(std::move(other)) {}

  void redo() override {
    std::swap(model_.lists_[module_], other_);
    Q_EMIT model_.changed();
  }
  void undo() override { redo(); }

 private:
  AnnotationModel& model_;
  size_t module_;
  Annotations other_;
};

AnnotationModel::AnnotationModel(QUndoStack& undoStack, QObject* parent)
    : QObject(parent), undoStack_(undoStack) {}

const Annotations& AnnotationModel::of(size_t module) const {
  static const Annotations kNone;
  const auto found = lists_.find(module);
  return found == lists_.end() ? kNone : found->second;
}

void AnnotationModel::add(Annotation annotation) {
  Annotations next = all();
  const QString description = describe("Add", next.emplace_back(std::move(annotation)));
  change(description, std::move(next));
}

void AnnotationModel::replace(size_t index, Annotation annotation, const QString& verb) {
  if (index >= all().size()) return;
  Annotations next = all();
  const QString description = describe(verb, annotation);
  next[index] = std::move(annotation);
  change(description, std::move(next));
}

void AnnotationModel::remove(size_t index) {
  if (index >= all().size()) return;
  Annotations next = all();
  next.erase(next.begin() + static_cast<ptrdiff_t>(index));
  change(describe("Remove", all()[index]), std::move(next));
}

void AnnotationModel::removeAll() { change("Remove All Annotations", {}); }

void AnnotationModel::reset(Annotations annotations) {
  lists_[module_] = std::move(annotations);
  Q_EMIT changed();
}

void AnnotationModel::showModule(size_t module) {
  if (std::exchange(module_, module) != module) Q_EMIT changed();
}

void AnnotationModel::clear() {
  lists_.clear();
  Q_EMIT changed();
}

void AnnotationModel::change(const QString& description, Annotations annotations) {
  if (annotations != all()) undoStack_.push(new Change(description, *this, std::move(annotations)));
}

}  // namespace hloscope::views
