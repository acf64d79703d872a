#pragma once

#include <QObject>
#include <map>

#include "views/annotations/annotation.h"

class QUndoStack;

namespace hloscope::views {

// The annotations of an open file: a list for each of its modules, one of which is in view.
class AnnotationModel : public QObject {
  Q_OBJECT

 public:
  AnnotationModel(QUndoStack& undoStack, QObject* parent);

  const Annotations& all() const { return of(module_); }  // of the module in view
  const Annotations& of(size_t module) const;

  // The user's edits, each of which can be undone.
  void add(Annotation annotation);
  void replace(size_t index, Annotation annotation, const QString& verb = "Edit");
  void remove(size_t index);
  void removeAll();

  // For whoever opens a file. None of these can be undone.
  void reset(Annotations annotations);  // those of the module in view
  void showModule(size_t module);
  void clear();

 Q_SIGNALS:
  void changed();

 private:
  class Change;
  void change(const QString& description, Annotations annotations);

  QUndoStack& undoStack_;
  std::map<size_t, Annotations> lists_;
  size_t module_ = 0;
};

}  // namespace hloscope::views
