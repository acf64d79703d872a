#include "app/window/start_page.h"

#include <QAction>
#include <QBoxLayout>
#include <QClipboard>
#include <QDir>
#include <QGuiApplication>
#include <QKeyEvent>
#include <QLabel>
#include <QListWidget>
#include <QPainter>
#include <QPushButton>
#include <QStyledItemDelegate>
#include <QToolButton>
#include <array>

#include "app/window/examples.h"
#include "app/window/lesson_catalogue.h"
#include "app/window/opened_input.h"
#include "views/common/theme.h"
#include "views/common/wording.h"

namespace hloscope {
namespace {

using views::Face;
using views::theme;

constexpr int kPathRole = Qt::UserRole, kDetailRole = Qt::UserRole + 1;
constexpr int kRowHeight = 44, kShortRowHeight = 27, kColumnWidth = 500;
constexpr qsizetype kRecentShown = 6;

struct Snippet {
  const char *purpose, *code;
};

constexpr std::array kSnippets{
    Snippet{"One function, to step through hloscope's passes:",
            "lowered = jax.jit(f).lower(x)\n"
            "open(\"f.mlir\", \"w\").write(lowered.as_text(debug_info=True))"},
    Snippet{"The same function as XLA compiled it:",
            "open(\"f.hlo\", \"w\").write(lowered.compile().as_text())"},
    Snippet{"Every pass that XLA ran on a whole program:", "hloscope capture -- python train.py"},
    Snippet{"Or on another machine, to open the folder here:",
            "XLA_FLAGS='--xla_dump_to=dump --xla_dump_hlo_pass_re=.*' \\\n  python train.py"}};

// A link, with a line under it that says more.
class LinkDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  QSize sizeHint(const QStyleOptionViewItem&, const QModelIndex& index) const override {
    return index.data(kDetailRole).isValid() ? QSize(100, kRowHeight)
                                             : QSize(kColumnWidth / 2 - 20, kShortRowHeight);
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override {
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    const bool focused = option.state.testFlag(QStyle::State_HasFocus);
    if (focused || option.state.testFlag(QStyle::State_MouseOver))
      views::drawBox(*painter, option.rect, focused ? theme().selected : theme().panel, {});
    const QRectF line(option.rect.left() + 8, option.rect.top() + 5, option.rect.width() - 16, 17);
    views::drawLabel(*painter, line, index.data().toString(), Face::Bold, theme().accent);
    views::drawLabel(*painter, line.translated(0, 17), index.data(kDetailRole).toString(),
                     Face::Body, theme().muted);
    painter->restore();
  }
};

// Opens on one click, whatever the desktop's habit, and on Enter.
class LinkList : public QListWidget {
 protected:
  void keyPressEvent(QKeyEvent* event) override {
    if (currentItem() != nullptr &&
        (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter))
      Q_EMIT itemClicked(currentItem());
    else
      QListWidget::keyPressEvent(event);
  }
};

void addLink(QListWidget& list, const QString& path, const QString& title, const QString& detail) {
  auto* item = new QListWidgetItem(title, &list);
  item->setData(kPathRole, path);
  item->setData(kDetailRole, detail);
  item->setData(Qt::AccessibleDescriptionRole, detail);
  list.setFixedHeight(list.count() * kRowHeight);
}

// In two columns, and without their summaries, so that all are in sight.
void addLessons(QListWidget& list) {
  for (const BundledLesson& lesson : bundledLessons()) {
    auto* item =
        new QListWidgetItem(QString("%1. %2").arg(list.count() + 1).arg(lesson.title), &list);
    item->setData(kPathRole, lesson.path);
    item->setData(Qt::AccessibleDescriptionRole, lesson.summary);
    item->setToolTip(lesson.summary);
  }
  list.setWrapping(true);
  // Qt keeps room for a scroll bar that is never shown.
  list.setFixedHeight((list.count() + 1) / 2 * kShortRowHeight + kShortRowHeight - 1);
}

QLabel* makeLabel(const QString& text, const char* role) {
  auto* label = new QLabel(text);
  label->setObjectName(role);
  label->setTextFormat(Qt::PlainText);
  return label;
}

void addSnippet(QBoxLayout& column, const Snippet& snippet) {
  auto* copy = new QToolButton;
  copy->setObjectName("link");
  copy->setText("Copy");
  copy->setAccessibleName(QString("Copy the code for: ") + snippet.purpose);
  QObject::connect(copy, &QToolButton::clicked, copy,
                   [code = snippet.code] { QGuiApplication::clipboard()->setText(code); });
  auto* caption = new QHBoxLayout;
  caption->addWidget(makeLabel(snippet.purpose, "muted"), 1);
  caption->addWidget(copy);
  QLabel* code = makeLabel(snippet.code, "code");
  code->setFont(views::fontOf(Face::Mono));
  code->setTextInteractionFlags(Qt::TextSelectableByMouse);
  column.addLayout(caption);
  column.addWidget(code);
  column.addSpacing(10);
}

}  // namespace

StartPage::StartPage() : buttons_(new QHBoxLayout) {
  auto* links = new QVBoxLayout;
  QListWidget* bundled = addList(*links, "Examples");
  for (const Example& example : examples())
    addLink(*bundled, example.path, example.title, example.summary);
  bundled->setCurrentRow(0);
  addLessons(*addList(*links, "Lessons"));
  links->addStretch(1);

  auto* jax = new QVBoxLayout;
  jax->setSpacing(3);
  jax->addWidget(makeLabel("Getting HLO out of JAX", "section"));
  for (const Snippet& snippet : kSnippets) addSnippet(*jax, snippet);
  jax->addSpacing(12);
  recent_ = addList(*jax, "Recent");
  jax->addStretch(1);

  auto* columns = new QHBoxLayout;
  columns->setSpacing(48);
  columns->addLayout(links, 1);
  columns->addLayout(jax, 1);
  buttons_->setContentsMargins(8, 14, 0, 26);
  auto* sheet = new QWidget;
  sheet->setMaximumWidth(2 * kColumnWidth + 72);
  auto* column = new QVBoxLayout(sheet);
  column->addWidget(makeLabel("hloscope", "title"));
  column->addWidget(makeLabel(
      "Step through a compiler's passes on XLA HLO, ask why, and time the kernels.", "tagline"));
  column->addLayout(buttons_);
  column->addLayout(columns);

  auto* page = new QWidget;
  page->setObjectName("start");
  auto* centred = new QGridLayout(page);
  centred->addWidget(sheet, 1, 1);
  for (const auto& [index, rows, width] : {std::tuple(0, 2, 1), {1, 0, 100}, {2, 3, 1}}) {
    centred->setRowStretch(index, rows);
    centred->setColumnStretch(index, width);
  }
  setWidget(page);
  setWidgetResizable(true);
  setFrameShape(NoFrame);
  setAccessibleName("Start page");
  setFocusProxy(bundled);
}

QListWidget* StartPage::addList(QBoxLayout& column, const QString& title) {
  auto* list = new LinkList;
  list->setAccessibleName(title);
  list->setItemDelegate(new LinkDelegate(list));
  list->setCursor(Qt::PointingHandCursor);
  list->viewport()->setAttribute(Qt::WA_Hover);
  list->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  connect(list, &QListWidget::itemClicked, this,
          [this](const QListWidgetItem* item) { Q_EMIT chosen(item->data(kPathRole).toString()); });
  auto* section = new QWidget;
  auto* inside = new QVBoxLayout(section);
  inside->setContentsMargins(0, 0, 0, 16);
  QLabel* heading = makeLabel(title, "section");
  heading->setIndent(8);
  inside->addWidget(heading);
  inside->addWidget(list);
  column.addWidget(section);
  return list;
}

void StartPage::addButtons(const QList<QAction*>& actions) {
  for (QAction* action : actions) {
    auto* button = new QPushButton(action->text().remove('&'));
    button->setToolTip(action->toolTip());
    connect(button, &QPushButton::clicked, action, &QAction::trigger);
    buttons_->addWidget(button);
  }
  buttons_->addSpacing(8);
  buttons_->addWidget(makeLabel("or drop a file, a dump or an archive here", "muted"), 1);
}

void StartPage::setRecent(const QStringList& paths) {
  recent_->clear();
  for (const QString& path : paths.mid(0, kRecentShown)) {
    QString folder = QFileInfo(path).path();
    if ((folder + '/').startsWith(QDir::homePath() + '/'))
      folder.replace(0, QDir::homePath().size(), "~");
    addLink(*recent_, path, views::shown(displayName(path).toStdString()),
            views::shown(folder.toStdString()));
  }
  recent_->parentWidget()->setVisible(!paths.empty());
}

}  // namespace hloscope
