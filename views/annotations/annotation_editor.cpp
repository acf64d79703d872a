#include "views/annotations/annotation_editor.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QPlainTextEdit>
#include <QPushButton>

#include "views/annotations/annotation_painter.h"
#include "views/common/notice.h"
#include "views/common/wording.h"

namespace hloscope::views {
namespace {

QString capitalised(std::string_view word) {
  const QString text = shown(word);
  return text.left(1).toUpper() + text.mid(1);
}

QString subjectOf(const Annotation& annotation) {
  QString text = capitalised(kAnnotationKindNames[static_cast<size_t>(annotation.kind)]);
  const std::vector<Pin>& pins = annotation.pins;
  if (!pins.empty()) text += " on " + shown(pins[0].name, 32);
  if (pins.size() == 2) text += " and " + shown(pins[1].name, 32);
  if (pins.size() > 2) text += " and " + numberText(std::ssize(pins) - 1) + " more";
  return text;
}

}  // namespace

QString summaryOf(const Annotation& annotation) {
  return subjectOf(annotation) + (annotation.text.empty() ? "" : ": " + shown(annotation.text, 48));
}

AnnotationEditor::AnnotationEditor(Annotation annotation, const std::string& step, bool isNew,
                                   QWidget* parent)
    : QDialog(parent),
      original_(std::move(annotation)),
      text_(new QPlainTextEdit(QString::fromStdString(original_.text))),
      ink_(new QComboBox),
      steps_(new QComboBox),
      buttons_(new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel)) {
  setAttribute(Qt::WA_DeleteOnClose);
  setWindowTitle(subjectOf(original_));
  setAccessibleName("Annotation");
  text_->setAccessibleName("Text of the annotation");
  text_->setPlaceholderText("Shift+Return breaks a line");
  text_->setTabChangesFocus(true);
  text_->installEventFilter(this);
  text_->selectAll();
  ink_->setAccessibleName("Colour of the annotation");
  for (size_t ink = 0; ink < kInkNames.size(); ++ink) {
    QPixmap swatch(12, 12);
    swatch.fill(colorOf(static_cast<Annotation::Ink>(ink)));
    ink_->addItem(swatch, capitalised(kInkNames[ink]));
  }
  ink_->setCurrentIndex(static_cast<int>(original_.ink));
  offerSteps(step);

  QLabel* fault = makePlainLabel();
  fault->setForegroundRole(QPalette::PlaceholderText);
  auto* form = new QFormLayout(this);
  form->addRow(text_);
  form->addRow("&Colour", ink_);
  form->setRowVisible(ink_, original_.kind != Annotation::Kind::Caption);
  form->addRow("&Shown", steps_);
  form->addRow(fault);
  form->addRow(buttons_);
  resize(440, 250);

  if (!isNew)
    connect(buttons_->addButton("&Remove", QDialogButtonBox::ResetRole), &QPushButton::clicked,
            this, [this] {
              reject();
              Q_EMIT removed();
            });
  connect(buttons_, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(buttons_, &QDialogButtonBox::rejected, this, &QDialog::reject);
  const auto check = [this, fault] {
    const Annotation edited = this->annotation();
    const Status valid = validate(edited);
    buttons_->button(QDialogButtonBox::Ok)->setEnabled(valid.has_value());
    fault->setText(valid || edited.text.empty() ? "" : capitalised(valid.error().message) + ".");
    fault->setVisible(!fault->text().isEmpty());
  };
  connect(text_, &QPlainTextEdit::textChanged, this, check);
  check();
}

void AnnotationEditor::offerSteps(const std::string& step) {
  steps_->setAccessibleName("Steps that show the annotation");
  steps_->addItems({"At every step", "Only at this step", "From this step on", "Up to this step"});
  ranges_ = {{"", ""}, {step, step}, {step, ""}, {"", step}};
  const std::pair range(original_.from, original_.until);
  if (std::ranges::count(ranges_, range) == 0) {
    ranges_.push_back(range);
    steps_->addItem("From step " + (range.first.empty() ? "0" : shown(range.first, 40)) + " to " +
                    (range.second.empty() ? "the end" : shown(range.second, 40)));
  }
  steps_->setCurrentIndex(static_cast<int>(std::ranges::find(ranges_, range) - ranges_.begin()));
}

Annotation AnnotationEditor::annotation() const {
  Annotation edited = original_;
  edited.text = text_->toPlainText().trimmed().toStdString();
  edited.ink = static_cast<Annotation::Ink>(ink_->currentIndex());
  std::tie(edited.from, edited.until) = ranges_[steps_->currentIndex()];
  return edited;
}

bool AnnotationEditor::eventFilter(QObject* watched, QEvent* event) {
  if (event->type() == QEvent::KeyPress) {
    const auto& key = *static_cast<QKeyEvent*>(event);
    if ((key.key() == Qt::Key_Return || key.key() == Qt::Key_Enter) &&
        !key.modifiers().testFlag(Qt::ShiftModifier)) {
      buttons_->button(QDialogButtonBox::Ok)->click();
      return true;
    }
  }
  return QDialog::eventFilter(watched, event);
}

}  // namespace hloscope::views
