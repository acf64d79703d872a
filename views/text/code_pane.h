#pragma once

#include <QPlainTextEdit>

#include "views/text/listing.h"

namespace hloscope::views {

// Text with a caption, line numbers and marks. Only the lines in view are highlighted.
class CodePane : public QPlainTextEdit {
  Q_OBJECT

 public:
  explicit CodePane(QWidget* parent = nullptr);
  ~CodePane() override;

 Q_SIGNALS:
  // Unlike textChanged(), not for a change of colours.
  void edited();

 protected:
  virtual ListingLine lineOf(const QTextBlock& block) const = 0;
  virtual QColor backgroundFor(const ListingLine& line) const;

  void adopt(std::shared_ptr<QTextDocument> text);  // null for none
  // An empty caption takes no room.
  void setMargins(const QString& caption, int lastNumber);
  void repaintLines();

  void changeEvent(QEvent* event) override;
  bool eventFilter(QObject* watched, QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  void forEachVisibleLine(
      const std::function<void(QTextBlock&, const ListingLine&, const QRectF&)>& visit);
  void forgetColours(int position, int length);
  void paintMargins();

  std::shared_ptr<QTextDocument> text_;
  QString caption_;
  QWidget* margins_;   // behind the viewport, and seen above it and to its left
  int colouring_ = 0;  // a block's user state, once it is highlighted for the present theme
  bool highlighting_ = false;
};

}  // namespace hloscope::views
