#include "app/window/pipeline_dialog.h"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QLabel>
#include <QListWidget>
#include <QPushButton>
#include <algorithm>

#include "passes/pipeline.h"

namespace hloscope {

PipelineDialog::PipelineDialog(const Passes& passes, QWidget* parent)
    : QDialog(parent), list_(new QListWidget) {
  setWindowTitle("Passes");
  setAccessibleName("Passes");
  auto* intro = new QLabel(
      "Untick a pass to switch it off, and drag it to reorder. The first run of simplifications "
      "repeats until none of them changes the module.");
  intro->setWordWrap(true);
  list_->setAccessibleName("Passes, in the order that they run");
  list_->setDragDropMode(QAbstractItemView::InternalMove);
  list_->setSpacing(1);
  list(passes);
  list_->setMinimumSize(300, (list_->sizeHintForRow(0) + 2) * list_->count() + 6);

  auto* side = new QVBoxLayout;
  const auto addButton = [&](const QString& text, auto act) {
    auto* button = new QPushButton(text);
    button->setAutoDefault(false);
    connect(button, &QPushButton::clicked, this, act);
    side->addWidget(button);
  };
  addButton("Move &Up", [this] { move(-1); });
  addButton("Move &Down", [this] { move(+1); });
  addButton("&Reset", [this] { list(std::nullopt); });
  side->addStretch();

  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
  buttons->button(QDialogButtonBox::Ok)->setText("&Fork");
  connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  auto* middle = new QHBoxLayout;
  middle->addWidget(list_, 1);
  middle->addLayout(side);
  auto* page = new QVBoxLayout(this);
  page->setSpacing(10);
  page->addWidget(intro);
  page->addLayout(middle, 1);
  page->addWidget(buttons);
}

void PipelineDialog::list(const Passes& passes) {
  const std::vector<std::string_view> all = passNames();
  const std::vector<std::string> on =
      passes.value_or(std::vector<std::string>(all.begin(), all.end()));
  // One that is off waits after the pass that it follows by default.
  std::vector<std::string> order = on;
  auto place = order.begin();
  for (const std::string_view name : all) {
    const auto found = std::ranges::find(order, name);
    place = std::next(found == order.end() ? order.emplace(place, name) : found);
  }
  list_->clear();
  for (const std::string& name : order) {
    auto* item = new QListWidgetItem(QString::fromStdString(name), list_);
    item->setCheckState(std::ranges::count(on, name) > 0 ? Qt::Checked : Qt::Unchecked);
  }
  list_->setCurrentRow(0);
}

void PipelineDialog::move(int direction) {
  const int from = list_->currentRow(), to = from + direction;
  if (from < 0 || to < 0 || to >= list_->count()) return;
  list_->insertItem(to, list_->takeItem(from));
  list_->setCurrentRow(to);
}

PipelineDialog::Passes PipelineDialog::passes() const {
  std::vector<std::string> on;
  for (int row = 0; row < list_->count(); ++row)
    if (list_->item(row)->checkState() == Qt::Checked)
      on.push_back(list_->item(row)->text().toStdString());
  if (std::ranges::equal(on, passNames())) return std::nullopt;
  return on;
}

}  // namespace hloscope
