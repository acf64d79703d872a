#include "views/lesson/lesson_pane.h"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QRegularExpression>
#include <QScrollArea>
#include <QScrollBar>
#include <QTimer>

#include "views/common/notice.h"
#include "views/common/pane.h"
#include "views/common/wording.h"
#include "views/lesson/choice_button.h"
#include "views/lesson/prose.h"

namespace hloscope::views {
namespace {

constexpr int kMargin = 18;
constexpr qsizetype kMaxShown = 100'000;

QLabel* makeLine(const QString& text, int pixels, bool bold) {
  QLabel* label = makePlainLabel();
  label->setText(text);
  label->setWordWrap(true);
  label->setStyleSheet(
      QString("font-size: %1px; font-weight: %2").arg(pixels).arg(bold ? "bold" : "normal"));
  if (!bold) label->setObjectName("muted");
  return label;
}

// A line never breaks between a number and its unit.
QString markdownOf(const std::string& text) {
  static const QRegularExpression kUnit(R"((?<=\d) (?=([KMG]iB|[kMGB]|[µum]s)\b))");
  return QString::fromStdString(text).left(kMaxShown).replace(kUnit, QString(QChar::Nbsp));
}

}  // namespace

LessonPane::LessonPane()
    : next_(makeAction(this, "&Next Page", "nextPage", "Ctrl+PgDown")),
      previous_(makeAction(this, "&Previous Page", "previousPage", "Ctrl+PgUp")),
      scroll_(new QScrollArea),
      place_(new QLabel),
      back_(new QPushButton("Back")),
      onward_(new QPushButton) {
  setAccessibleName("Lesson");
  scroll_->setAccessibleName("Page of the lesson");
  scroll_->setWidgetResizable(true);
  scroll_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  scroll_->setObjectName("lesson");
  setFocusProxy(scroll_);
  place_->setObjectName("muted");
  back_->setAccessibleName("Previous page");
  back_->setToolTip(previous_->toolTip());
  onward_->setAccessibleName("Next page");
  onward_->setToolTip(next_->toolTip());
  auto* footer = new QWidget;
  auto* row = new QHBoxLayout(footer);
  row->setContentsMargins(kMargin, 8, kMargin, 8);
  row->addWidget(place_, 1);
  row->addWidget(back_);
  row->addWidget(onward_);
  stackParts(this, {scroll_, footer}, scroll_);

  connect(back_, &QPushButton::clicked, previous_, &QAction::trigger);
  connect(onward_, &QPushButton::clicked, next_, &QAction::trigger);
  connect(previous_, &QAction::triggered, this, [this] { turnTo(page() - 1); });
  connect(next_, &QAction::triggered, this, [this] {
    page() + 1 < setup_.text.pages.size() ? turnTo(page() + 1) : Q_EMIT finished();
  });
  showPlace();
}

void LessonPane::setLesson(Setup setup) {
  setup_ = std::move(setup);
  const std::vector<LessonPage>& pages = setup_.text.pages;
  if (setup_.page >= pages.size()) setup_.page = 0;
  setup_.answers.resize(pages.size());
  for (size_t index = 0; index < pages.size(); ++index)
    if (setup_.answers[index] >= pages[index].choices.size()) setup_.answers[index].reset();
  showPage();
}

void LessonPane::turnTo(size_t page) {
  if (page >= setup_.text.pages.size()) return;
  setup_.page = page;
  showPage();
  if (const std::optional<size_t> first = cue()) Q_EMIT cued(*first);
}

void LessonPane::answer(size_t choice) {
  const LessonPage& current = setup_.text.pages[page()];
  if (setup_.answers[page()] || choice >= current.choices.size()) return;
  setup_.answers[page()] = choice;
  showPage();
  if (current.answer.cue) Q_EMIT cued(*current.answer.cue);
}

std::optional<size_t> LessonPane::cue() const {
  const LessonPage& current = setup_.text.pages[page()];
  return setup_.answers[page()] && current.answer.cue ? current.answer.cue : current.opening.cue;
}

void LessonPane::showPage() {
  showPlace();
  // One of its buttons may be what brought us here.
  if (QWidget* old = scroll_->takeWidget()) {
    old->setParent(this);
    old->deleteLater();
  }
  if (setup_.text.pages.empty()) return;
  const LessonPage& current = setup_.text.pages[page()];
  auto* sheet = new QWidget;
  sheet->setObjectName("start");
  auto* column = new QVBoxLayout(sheet);
  column->setContentsMargins(kMargin, 14, kMargin, 14);
  column->setSpacing(0);
  column->addWidget(makeLine(shown(setup_.text.title), 12, false));
  column->addSpacing(2);
  column->addWidget(makeLine(shown(current.title), 19, true));
  addBlocks(*column, current.opening.blocks);
  QWidget* verdict = addQuestion(*column, current);
  if (verdict != nullptr) addBlocks(*column, current.answer.blocks);
  column->addStretch(1);
  scroll_->setWidget(sheet);
  // The explanation matters more by then than the question.
  if (verdict != nullptr)
    QTimer::singleShot(
        0, verdict, [this, verdict] { scroll_->verticalScrollBar()->setValue(verdict->y() - 8); });
}

void LessonPane::addBlocks(QBoxLayout& column, const std::vector<LessonBlock>& blocks) {
  for (bool afterButton = false; const LessonBlock& block : blocks) {
    column.addSpacing(std::exchange(afterButton, block.cue.has_value()) && block.cue ? 6 : 10);
    if (!block.cue) {
      auto* prose = new Prose(markdownOf(block.text), setup_.isName);
      connect(prose, &Prose::nameChosen, this, &LessonPane::nameChosen);
      column.addWidget(prose);
      continue;
    }
    auto* button = new QPushButton(shown(block.text, 48).replace("&", "&&"));
    button->setAccessibleName(shown(block.text));
    button->setObjectName("cue");
    button->setCursor(Qt::PointingHandCursor);
    connect(button, &QPushButton::clicked, this, [this, cue = *block.cue] { Q_EMIT cued(cue); });
    column.addWidget(button, 0, Qt::AlignLeft);
  }
}

// Returns the verdict on the student's answer, if there is one yet.
QWidget* LessonPane::addQuestion(QBoxLayout& column, const LessonPage& page) {
  using Verdict = ChoiceButton::Verdict;
  const std::optional<size_t> given = setup_.answers[setup_.page];
  for (size_t index = 0; index < page.choices.size(); ++index) {
    const Verdict verdict = !given                      ? Verdict::Open
                            : page.choices[index].right ? Verdict::Right
                            : given == index            ? Verdict::Wrong
                                                        : Verdict::Neither;
    auto* button = new ChoiceButton(QChar(static_cast<char16_t>('A' + index % 26)),
                                    markdownOf(page.choices[index].text), verdict);
    connect(button, &QAbstractButton::clicked, this, [this, index] { answer(index); });
    column.addSpacing(index == 0 ? 10 : 6);
    column.addWidget(button);
  }
  if (!given) return nullptr;
  QLabel* verdict = makeLine(page.choices[*given].right ? "Right." : "Not quite.", 14, true);
  column.addSpacing(14);
  column.addWidget(verdict);
  return verdict;
}

void LessonPane::showPlace() {
  const size_t count = setup_.text.pages.size();
  const bool last = page() + 1 >= count;
  place_->setText(QString("Page %1 of %2").arg(page() + 1).arg(count));
  previous_->setEnabled(page() > 0);
  back_->setEnabled(page() > 0);
  next_->setEnabled(!last || !setup_.next.isEmpty());
  onward_->setEnabled(next_->isEnabled());
  onward_->setText(last && next_->isEnabled() ? "Next Lesson" : "Next");
  onward_->setToolTip(last ? setup_.next : next_->toolTip());
}

}  // namespace hloscope::views
