#include "app/window/run_settings.h"

#include <QAction>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QJsonObject>
#include <QLineEdit>
#include <QSpinBox>

namespace hloscope {
namespace {

constexpr int kMaxLoopSeconds = 86'400;

QLineEdit* addLine(QFormLayout& form, const QString& label, const QString& text,
                   const QString& placeholder) {
  auto* line = new QLineEdit(text);
  line->setPlaceholderText(placeholder);
  line->setAccessibleName(QString(label).remove('&'));
  line->setMinimumWidth(400);
  form.addRow(label, line);
  return line;
}

void offerBrowsing(QLineEdit* line) {
  QAction* browse = line->addAction(QIcon(":/icons/open.svg"), QLineEdit::TrailingPosition);
  browse->setText("Choose the Inputs…");
  QObject::connect(browse, &QAction::triggered, line, [line] {
    auto* dialog = new QFileDialog(line->window(), "Inputs", {}, "NumPy arrays (*.npz)");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    QObject::connect(dialog, &QFileDialog::fileSelected, line, &QLineEdit::setText);
    dialog->open();
  });
}

}  // namespace

RunSettings runSettingsFrom(const QJsonObject& json) {
  RunSettings settings;
  if (json["target"] == "cuda" || json["target"] == "host")
    settings.target = json["target"].toString();
  settings.coldCache = json["cold_cache"].toBool();
  settings.runner = json["runner"].toString();
  settings.loopSeconds =
      std::clamp(json["loop_seconds"].toInt(settings.loopSeconds), 1, kMaxLoopSeconds);
  return settings;
}

QJsonObject runSettingsToJson(const RunSettings& settings) {
  return {{"target", settings.target},
          {"cold_cache", settings.coldCache},
          {"runner", settings.runner},
          {"loop_seconds", settings.loopSeconds}};
}

QStringList RunSettings::flags() const {
  QStringList list{"--target=" + target, coldCache ? "--cache=cold" : "--cache=warm",
                   "--loop-limit=" + QString::number(loopSeconds)};
  if (!runner.isEmpty() && target != "host") list << "--runner=" + runner;
  if (!inputs.isEmpty()) list << "--inputs=" + inputs;
  return list;
}

void askForRunSettings(QWidget& parent, const RunSettings& settings,
                       std::function<void(RunSettings)> accepted) {
  auto* dialog = new QDialog(&parent);
  dialog->setObjectName("runSettingsDialog");
  dialog->setWindowTitle("Run Settings");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  auto* form = new QFormLayout(dialog);
  QLineEdit* runner = addLine(*form, "&Runner command", settings.runner,
                              "This machine's GPU; or, say, ssh box hloscope-runner");
  QLineEdit* inputs = addLine(*form, "&Inputs", settings.inputs,
                              "Seeded random values; or an .npz file with arg0, arg1, …");
  offerBrowsing(inputs);
  auto* loops = new QSpinBox;
  loops->setAccessibleName("Limit of a loop");
  loops->setRange(1, kMaxLoopSeconds);
  loops->setSuffix(" s");
  loops->setValue(settings.loopSeconds);
  form->addRow("Give up on a &loop after", loops);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
  form->addRow(buttons);
  QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  QObject::connect(dialog, &QDialog::accepted, dialog, [=, accepted = std::move(accepted)] {
    accepted({settings.target, settings.coldCache, runner->text().trimmed(), loops->value(),
              inputs->text().trimmed()});
  });
  dialog->open();
}

}  // namespace hloscope
