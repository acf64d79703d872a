#pragma once

#include <QObject>
#include <optional>

#include "core/ir/instruction.h"
#include "views/annotations/annotation.h"

class QTableView;

namespace hloscope {

namespace views {
class AnnotationOverlay;
class DecisionView;
}  // namespace views

class MainWindow;

// What the Annotate menu and the callout buttons do.
class AnnotationController : public QObject {
  Q_OBJECT

 public:
  AnnotationController(MainWindow& window, views::DecisionView& decisions);

  views::AnnotationOverlay& overlay() const { return *overlay_; }

  // On the selection. A highlight or an arrow is there at once, and the others ask for their text.
  bool canAdd(views::Annotation::Kind kind) const;
  void add(views::Annotation::Kind kind);
  // Of the current row of the decisions, or of the selection in the Layouts or Kernels tab.
  void addCallout();
  void edit(size_t index);

 Q_SIGNALS:
  void added();

 private:
  using Callout = std::optional<views::Annotation>;

  void addButtons();
  void openEditor(views::Annotation annotation, std::optional<size_t> index);
  void commit(views::Annotation annotation);
  void commitCallout(Callout callout);
  Callout decisionCallout(int row) const;
  Callout layoutCallout(const std::vector<InstrId>& ids) const;
  Callout kernelCallout(int row) const;

  MainWindow& window_;
  views::DecisionView& decisions_;
  QTableView &decisionTable_, &kernelTable_;
  views::AnnotationOverlay* overlay_;
};

}  // namespace hloscope
