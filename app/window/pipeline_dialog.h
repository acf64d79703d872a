#pragma once

#include <QDialog>
#include <optional>
#include <string>
#include <vector>

class QListWidget;

namespace hloscope {

// Switches passes off and on, and reorders them.
class PipelineDialog : public QDialog {
  Q_OBJECT

 public:
  using Passes = std::optional<std::vector<std::string>>;  // as in views::WhatIf

  PipelineDialog(const Passes& passes, QWidget* parent);

  Passes passes() const;

 private:
  void list(const Passes& passes);
  void move(int direction);

  QListWidget* list_;
};

}  // namespace hloscope
