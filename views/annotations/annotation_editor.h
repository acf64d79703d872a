#pragma once

#include <QDialog>

#include "views/annotations/annotation.h"

class QComboBox;
class QDialogButtonBox;
class QPlainTextEdit;

namespace hloscope::views {

// One annotation's text, colour and steps. Return accepts, and Shift+Return breaks a line.
class AnnotationEditor : public QDialog {
  Q_OBJECT

 public:
  // `step` is the one in view, as an annotation names it. Only an old one can be removed.
  AnnotationEditor(Annotation annotation, const std::string& step, bool isNew, QWidget* parent);

  Annotation annotation() const;

 Q_SIGNALS:
  void removed();

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void offerSteps(const std::string& step);

  Annotation original_;
  std::vector<std::pair<std::string, std::string>> ranges_;  // behind the choices of steps_
  QPlainTextEdit* text_;
  QComboBox* ink_;
  QComboBox* steps_;
  QDialogButtonBox* buttons_;
};

// "Note on exp.1: Read twice", short enough for a menu.
QString summaryOf(const Annotation& annotation);

}  // namespace hloscope::views
