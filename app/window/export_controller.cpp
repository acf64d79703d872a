#include "app/window/export_controller.h"

#include <QClipboard>
#include <QFileInfo>
#include <QGuiApplication>
#include <QMimeData>
#include <QStatusBar>

#include "app/window/file_dialogs.h"
#include "app/window/main_window.h"
#include "app/window/workspace.h"
#include "views/annotations/annotation_model.h"
#include "views/common/wording.h"
#include "views/export/svg_writer.h"
#include "views/export/walkthrough.h"

namespace hloscope {
namespace {

using Tone = views::Notice::Tone;

constexpr int kMessageMs = 8000;

struct Copied {
  QImage image;
  std::string svg;
  QStringList warnings;
};

// A job for each, so that one export never drops another.
template <typename Work, typename Done>
void runJob(QObject& owner, Work work, Done done) {
  auto* job = new views::BackgroundJob(&owner);
  job->run(std::move(work), [job, done = std::move(done)](const auto& result) {
    job->deleteLater();
    done(result);
  });
}

}  // namespace

ExportController::ExportController(MainWindow& window, views::LayoutServicePtr layouts)
    : QObject(&window), window_(window), layouts_(std::move(layouts)) {
  connect(&window.session(), &Session::completed, this, &ExportController::writeWalkthrough);
  for (const auto signal : {&Session::branchChanged, &Session::closed})
    connect(&window.session(), signal, this, [this] {
      if (const QString path = std::exchange(walkthrough_, {}); !path.isEmpty())
        report(path, {}, fail("its branch was left before all its steps had been computed"));
    });
}

std::optional<views::PictureRequest> ExportController::view() const {
  std::optional<views::PictureRequest> request = window_.workspace().pictureRequest();
  if (request) request->annotations = window_.session().annotations().all();
  return request;
}

QString ExportController::suggestedName(const QString& ending) const {
  return QFileInfo(window_.session().source()->name).baseName() + "-" + ending;
}

void ExportController::openDialog() {
  const std::optional<views::PictureRequest> request = view();
  if (!request) return;
  auto* dialog =
      new ExportDialog(*request, window_.selection().ids(), choices_, layouts_, &window_);
  connect(dialog, &ExportDialog::copyWanted, this, [this, dialog] {
    choices_ = dialog->choices();
    copyPicture(dialog->request());
  });
  const QString name = suggestedName(views::shown(request->comparison->after.step().pass));
  connect(dialog, &QDialog::accepted, this, [this, dialog, name] {
    choices_ = dialog->choices();
    askForExportPath(
        window_, "Export This View", name,
        {views::shown(views::kFormatNames[static_cast<size_t>(choices_.format)])},
        [this, chosen = dialog->request()](const QString& path) { savePicture(chosen, path); });
  });
  dialog->open();
}

void ExportController::save(const QString& path) {
  if (std::optional<views::PictureRequest> request = view()) {
    choices_.applyTo(*request);
    savePicture(*request, path);
  }
}

void ExportController::copy() {
  if (std::optional<views::PictureRequest> request = view()) {
    choices_.applyTo(*request);
    copyPicture(*request);
  }
}

void ExportController::savePicture(const views::PictureRequest& request, const QString& path) {
  runJob(
      *this,
      [request, file = path.toStdString(), scale = choices_.scale,
       layouts = layouts_](const std::stop_token& stop) -> Result<QStringList> {
        const views::ImageFormat format = HLO_TRY(views::imageFormatOf(file));
        views::LayoutClient client(*layouts, stop);
        const views::Picture picture = HLO_TRY(views::composePicture(request, client));
        HLO_CHECK(client.stillWanted());
        HLO_CHECK(views::savePicture(picture, file, scale));
        return views::warningsOf(picture, format, scale);
      },
      [this, path](const Result<QStringList>& warnings) { report(path, "Exported", warnings); });
  setActivity("Exporting " + path + "…");
}

// As both a bitmap and an SVG, of which a program takes what it can.
void ExportController::copyPicture(const views::PictureRequest& request) {
  runJob(
      *this,
      [request, scale = choices_.scale,
       layouts = layouts_](const std::stop_token& stop) -> Result<Copied> {
        views::LayoutClient client(*layouts, stop);
        const views::Picture picture = HLO_TRY(views::composePicture(request, client));
        return Copied{HLO_TRY(views::toImage(picture, scale)), views::toSvg(picture),
                      views::warningsOf(picture, views::ImageFormat::Png, scale)};
      },
      [this](const Result<Copied>& copied) {
        if (copied) {
          auto* data = new QMimeData;
          data->setImageData(copied->image);
          data->setData("image/svg+xml", QByteArray::fromStdString(copied->svg));
          QGuiApplication::clipboard()->setMimeData(data);
        }
        report("the picture", "Copied", copied.map([](const Copied& its) { return its.warnings; }));
      });
  setActivity("Copying the picture…");
}

void ExportController::askForWalkthrough() {
  askForExportPath(window_, "Export a Walkthrough", suggestedName("walkthrough"), {"html", "pdf"},
                   [this](const QString& path) { saveWalkthrough(path); });
}

void ExportController::saveWalkthrough(const QString& path) {
  Session& session = window_.session();
  if (!session.run()) return;
  walkthrough_ = path;
  setActivity("Exporting " + path + "…");
  if (session.complete())
    writeWalkthrough();
  else
    session.computeAll();
}

void ExportController::writeWalkthrough() {
  const QString path = std::exchange(walkthrough_, {});
  if (path.isEmpty()) return;
  const Session& session = window_.session();
  views::WalkthroughRequest request{.branch = session.branch(),
                                    .annotations = session.annotations().all(),
                                    .coloring = window_.workspace().graph().options().coloring,
                                    .dark = choices_.dark || views::kPresets[choices_.preset].dark};
  if (request.branch->steps.empty()) return report(path, {}, fail("there is no step at all"));
  for (const StepPtr& step : request.branch->steps)
    if (const views::TimingsPtr run = session.timingsOf(step->module))
      request.runs[step->module] = run;
  runJob(
      *this,
      [request, file = path.toStdString(), layouts = layouts_](const std::stop_token& stop) {
        views::LayoutClient client(*layouts, stop);
        return views::saveWalkthrough(request, file, client).map([] { return QStringList(); });
      },
      [this, path](const Result<QStringList>& warnings) { report(path, "Exported", warnings); });
}

void ExportController::cancel() {
  qDeleteAll(findChildren<views::BackgroundJob*>());
  walkthrough_.clear();
  activity_.clear();
}

void ExportController::setActivity(const QString& activity) {
  activity_ = activity;
  Q_EMIT activityChanged();
}

void ExportController::report(const QString& what, const QString& done,
                              const Result<QStringList>& warnings) {
  setActivity({});
  if (!warnings)
    window_.notice().post(Tone::Error,
                          "Cannot export " + what + ": " + views::shown(warnings.error().message),
                          "Dismiss");
  else if (!warnings->empty())
    window_.notice().post(Tone::Warning,
                          done + " " + what + ", but " + warnings->join(", and ") + ".", "Dismiss");
  else
    window_.statusBar()->showMessage(done + " " + what, kMessageMs);
}

}  // namespace hloscope
