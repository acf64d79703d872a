#pragma once

#include <QTextBrowser>
#include <functional>

namespace hloscope::views {

// Markdown at the height that it needs. HTML in it stays text, no picture is loaded, and no link
// leads anywhere.
class Prose : public QTextBrowser {
  Q_OBJECT

 public:
  using NameTest = std::function<bool(const QString&)>;

  // Code that passes `isName` can be clicked.
  explicit Prose(QString markdown, NameTest isName = {});

  QVariant loadResource(int /*type*/, const QUrl& /*name*/) override;
  bool hasHeightForWidth() const override { return true; }
  int heightForWidth(int width) const override;
  QSize sizeHint() const override { return {200, heightForWidth(width())}; }
  QSize minimumSizeHint() const override { return {40, 10}; }

 Q_SIGNALS:
  void nameChosen(const QString& name);

 protected:
  void changeEvent(QEvent* event) override;

 private:
  void typeset();

  QString markdown_;
  NameTest isName_;
};

}  // namespace hloscope::views
