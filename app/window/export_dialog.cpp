#include "app/window/export_dialog.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QScreen>

#include "views/common/notice.h"
#include "views/common/wording.h"
#include "views/export/graph_picture.h"

namespace hloscope {
namespace {

using views::ImageFormat;
using views::Sides;

constexpr QSize kUsualSize(1100, 640);
constexpr QSizeF kPreviewPixels(1500, 1500);
constexpr int kOverlaid = 3;  // among the choices of sides

QString sizeText(const views::Picture& picture, const ExportChoices& choices) {
  if (choices.format == ImageFormat::Dot) return "Graphviz will lay these boxes out anew.";
  const QSizeF inches = picture.points() / 72;
  QString text =
      QString("%1 × %2 in").arg(inches.width(), 0, 'f', 1).arg(inches.height(), 0, 'f', 1);
  if (choices.format != ImageFormat::Png) return text;
  const QSize pixels = views::pixelsOf(picture, choices.scale.value_or(views::pngScale(picture)));
  return text + ", " + views::numberText(pixels.width()) + " × " +
         views::numberText(pixels.height()) + " pixels";
}

QString asSentences(const QStringList& clauses) {
  QStringList sentences;
  for (const QString& clause : clauses) sentences << clause.left(1).toUpper() + clause.mid(1) + ".";
  return sentences.join(' ');
}

}  // namespace

void ExportChoices::applyTo(views::PictureRequest& request) const {
  request.style = {views::kPresets[preset], labels, legend};
  request.style.preset.dark |= dark;
  if (!annotations) request.annotations.clear();
}

struct ExportDialog::Drawn {
  QImage image;
  QString size;
  QStringList warnings;
  bool tooLarge = false;
};

// The whole page, as large as there is room for.
class ExportDialog::Preview : public QWidget {
 public:
  QImage image;

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    painter.fillRect(rect(), views::theme().rule);
    if (image.isNull()) return;
    const QSize room = (size() - QSize(24, 24)).boundedTo(image.size()) * devicePixelRatio();
    QImage fitted = image.scaled(room, Qt::KeepAspectRatio, Qt::SmoothTransformation);
    fitted.setDevicePixelRatio(devicePixelRatio());
    const QSize slack = (size() - fitted.deviceIndependentSize().toSize()) / 2;
    painter.drawImage(slack.width(), slack.height(), fitted);
  }
};

ExportDialog::ExportDialog(views::PictureRequest view, std::vector<InstrId> selection,
                           const ExportChoices& choices, views::LayoutServicePtr layouts,
                           QWidget* parent)
    : QDialog(parent),
      view_(std::move(view)),
      selection_(std::move(selection)),
      layouts_(std::move(layouts)),
      preview_(new Preview),
      scope_(new QComboBox),
      sides_(new QComboBox),
      preset_(new QComboBox),
      labels_(new QComboBox),
      format_(new QComboBox),
      scale_(new QDoubleSpinBox),
      dark_(new QCheckBox("On &dark paper")),
      legend_(new QCheckBox("Le&gend")),
      annotations_(new QCheckBox("&Annotations")),
      size_(views::makePlainLabel()),
      notice_(new views::Notice) {
  setAttribute(Qt::WA_DeleteOnClose);
  setWindowTitle("Export This View");
  setAccessibleName("Export");
  preview_->setAccessibleName("Preview");
  size_->setForegroundRole(QPalette::PlaceholderText);
  auto* row = new QHBoxLayout;
  row->setSpacing(14);
  row->addWidget(preview_, 1);
  row->addLayout(buildForm(choices));
  auto* foot = new QHBoxLayout;
  foot->addWidget(size_, 1);
  foot->addWidget(buildButtons());
  auto* column = new QVBoxLayout(this);
  column->addLayout(row, 1);
  column->addWidget(notice_);
  column->addLayout(foot);
  resize(kUsualSize.boundedTo(screen()->availableSize()));

  for (const QComboBox* box : {scope_, sides_, preset_, labels_, format_})
    connect(box, &QComboBox::currentIndexChanged, this, &ExportDialog::redraw);
  for (const QCheckBox* box : {dark_, legend_, annotations_})
    connect(box, &QCheckBox::toggled, this, &ExportDialog::redraw);
  connect(scale_, &QDoubleSpinBox::valueChanged, this, &ExportDialog::redraw);
  connect(notice_, &views::Notice::buttonClicked, this, [this] { format_->setCurrentIndex(0); });
  redraw();
}

void ExportDialog::offerScopes() {
  const auto offer = [&](const QString& text, Scope scope) {
    scope_->addItem(text, static_cast<int>(scope));
  };
  offer("What the graph shows", Scope::AsShown);
  offer("Every instruction", Scope::Everything);
  if (!view_.comparison->diff.empty()) offer("Only what changed", Scope::Changes);
  if (selection_.empty()) return;
  offer("The selection", Scope::Selection);
  offer("The selection and its neighbours", Scope::Neighbourhood);
}

void ExportDialog::offerSides() {
  sides_->addItems({"Before", "After", "Before and after", "Both in one graph"});
  const bool overlaid = view_.sides == Sides::Both && view_.scene.overlaid;
  sides_->setCurrentIndex(overlaid ? kOverlaid : static_cast<int>(view_.sides));
}

QFormLayout* ExportDialog::buildForm(const ExportChoices& choices) {
  offerScopes();
  offerSides();
  for (const views::Preset& preset : views::kPresets) preset_->addItem(views::shown(preset.title));
  preset_->setCurrentIndex(static_cast<int>(choices.preset));
  labels_->addItems({"As full as fits", "Full", "Brief", "Only names"});
  labels_->setCurrentIndex(choices.labels ? static_cast<int>(*choices.labels) + 1 : 0);
  format_->addItems({"SVG", "PNG", "PDF"});
  if (view_.isGraph()) format_->addItem("DOT");
  format_->setCurrentIndex(static_cast<int>(choices.format) % format_->count());
  scale_->setRange(0, 64);
  scale_->setSingleStep(0.5);
  scale_->setSpecialValueText("The preset's");
  scale_->setSuffix(" ×");
  scale_->setValue(choices.scale.value_or(0));
  dark_->setChecked(choices.dark);
  legend_->setChecked(choices.legend);
  annotations_->setChecked(choices.annotations);

  form_ = new QFormLayout;
  const auto add = [&](const QString& label, QWidget* field, bool applies) {
    field->setAccessibleName(
        (label.isEmpty() ? field->property("text").toString() : QString(label)).remove('&'));
    form_->addRow(label, field);
    if (!applies) form_->setRowVisible(field, false);
  };
  const bool graph = view_.isGraph();
  add("S&how", scope_, graph);
  add("S&ides", sides_, graph && !view_.comparison->diff.empty());
  add("&Preset", preset_, true);
  add("&Labels", labels_, graph);
  add({}, dark_, true);
  add({}, legend_, graph);
  add({}, annotations_, !view_.annotations.empty());
  add("&Format", format_, true);
  add("Scal&e", scale_, true);
  return form_;
}

QWidget* ExportDialog::buildButtons() {
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  buttons->addButton("&Save…", QDialogButtonBox::AcceptRole)->setDefault(true);
  connect(buttons->addButton("&Copy", QDialogButtonBox::ActionRole), &QPushButton::clicked, this,
          [this] {
            reject();
            Q_EMIT copyWanted();
          });
  connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  return buttons;
}

ExportChoices ExportDialog::choices() const {
  ExportChoices choices{.preset = static_cast<size_t>(preset_->currentIndex()),
                        .dark = dark_->isChecked(),
                        .legend = legend_->isChecked(),
                        .annotations = annotations_->isChecked(),
                        .format = static_cast<ImageFormat>(format_->currentIndex())};
  if (labels_->currentIndex() > 0) choices.labels = views::Labels(labels_->currentIndex() - 1);
  if (choices.format == ImageFormat::Png && scale_->value() > 0) choices.scale = scale_->value();
  return choices;
}

views::PictureRequest ExportDialog::request() const {
  views::PictureRequest request = view_;
  choices().applyTo(request);
  if (!request.isGraph()) return request;
  views::SceneOptions& scene = request.scene;
  scene.overlaid = sides_->currentIndex() == kOverlaid;
  request.sides = scene.overlaid ? Sides::Both : static_cast<Sides>(sides_->currentIndex());
  const auto scope = static_cast<Scope>(scope_->currentData().toInt());
  if (scope == Scope::AsShown) return request;
  scene.focus = scope >= Scope::Selection ? selection_ : std::vector<InstrId>();
  scene.radius = scope == Scope::Neighbourhood ? 1 : 0;
  scene.onlyChanges = scope == Scope::Changes;
  scene.paths = scene.grouped = false;
  return request;
}

const QImage& ExportDialog::preview() const { return preview_->image; }

void ExportDialog::redraw() {
  form_->setRowVisible(scale_, choices().format == ImageFormat::Png);
  dark_->setEnabled(!views::kPresets[choices().preset].dark);
  size_->setText("Drawing…");
  job_.run(
      [request = request(), choices = choices(),
       layouts = layouts_](const std::stop_token& stop) -> Result<Drawn> {
        views::LayoutClient client(*layouts, stop);
        const views::Picture picture = HLO_TRY(views::composePicture(request, client));
        const double scale = views::fittingFactor(views::pixelsOf(picture, 1), kPreviewPixels);
        return Drawn{HLO_TRY(views::toImage(picture, std::min(scale, 3.0))),
                     sizeText(picture, choices),
                     views::warningsOf(picture, choices.format, choices.scale),
                     choices.format == ImageFormat::Png &&
                         !views::sizeWarning(picture, choices.scale).isEmpty()};
      },
      [this](const Result<Drawn>& drawn) { present(drawn); });
}

void ExportDialog::present(const Result<Drawn>& drawn) {
  using Tone = views::Notice::Tone;
  preview_->image = drawn ? drawn->image : QImage();
  preview_->update();
  size_->setText(drawn ? drawn->size : QString());
  if (!drawn) return notice_->post(Tone::Error, asSentences({views::shown(drawn.error().message)}));
  if (drawn->warnings.empty()) return notice_->hide();
  notice_->post(Tone::Warning, asSentences(drawn->warnings), drawn->tooLarge ? "Use SVG" : "");
}

}  // namespace hloscope
