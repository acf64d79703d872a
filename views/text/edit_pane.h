#pragma once

#include "views/text/code_pane.h"

namespace hloscope::views {

// HLO text to type in, with a wavy line under each fault.
class EditPane : public CodePane {
 public:
  EditPane();

  void setText(std::shared_ptr<QTextDocument> text);  // null for none
  // Unlike toPlainText(), this changes no character.
  QString text() const;
  void setDiagnostics(std::vector<Diagnostic> diagnostics);
  const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }
  void goTo(const SourceSpan& where);

 protected:
  ListingLine lineOf(const QTextBlock& block) const override;
  void changeEvent(QEvent* event) override;

 private:
  QTextCursor cursorOver(const SourceSpan& where) const;
  void underline();

  std::vector<Diagnostic> diagnostics_;
};

}  // namespace hloscope::views
