#include "app/window/document_autosave.h"

#include <QBoxLayout>
#include <QFileInfo>
#include <QLocale>
#include <QPushButton>

#include "app/document/session_file.h"
#include "app/window/document_controller.h"
#include "app/window/main_window.h"
#include "views/common/notice.h"
#include "views/common/wording.h"

namespace hloscope {
namespace {

using Tone = views::Notice::Tone;

// Changes come in bursts, as when every step is timed.
constexpr int kQuietMs = 500;

}  // namespace

Autosave::Autosave(MainWindow& window, DocumentController& documents, views::Notice& offer,
                   QString folder)
    : QObject(&documents),
      window_(window),
      documents_(documents),
      offer_(offer),
      folder_(std::move(folder)) {
  quiet_.setSingleShot(true);
  quiet_.setInterval(kQuietMs);
  connect(&quiet_, &QTimer::timeout, this, &Autosave::write);
  const auto addButton = [this](const QString& text, const QString& name,
                                const std::function<void()>& act) {
    auto* button = new QPushButton(text);
    button->setAccessibleName(name);
    offer_.layout()->addWidget(button);
    connect(button, &QPushButton::clicked, this, act);
  };
  connect(&offer, &views::Notice::buttonClicked, this,
          [this] { documents_.confirm([this] { recover(); }); });
  addButton("Discard", "Discard the unsaved work", [this] { discard(); });
  addButton("Later", "Decide later", [this] { offer_.hide(); });
  connect(&window.session(), &Session::failedToOpen, this, [this] {
    if (std::exchange(recovering_, nullptr)) offerAbandoned();
  });
  offerAbandoned();
}

Autosave::~Autosave() = default;

void Autosave::schedule() {
  if (!quiet_.isActive()) quiet_.start();
}

void Autosave::drop() {
  quiet_.stop();
  job_.cancel();
  if (file_) std::exchange(file_, nullptr)->remove();
}

bool Autosave::adopt(const InputPtr& input) {
  drop();
  const std::shared_ptr<RecoveryFile> claimed = std::exchange(recovering_, nullptr);
  if (!claimed) return false;
  if (input && recovered_->lock() == input) file_ = claimed;
  QTimer::singleShot(0, this, &Autosave::offerAbandoned);
  return file_ != nullptr;
}

void Autosave::write() {
  // A steady stream of changes must not keep cancelling a slow copy.
  if (job_.busy()) return quiet_.start();
  if (!file_) file_ = std::make_shared<RecoveryFile>(RecoveryFile::freshPath(folder_));
  job_.run(
      [capture = documents_.capture(), writer = documents_.writer(), file = file_,
       label = RecoveryLabel{documents_.title(), documents_.path()}](const std::stop_token& stop)
          -> Status { return file->write(HLO_TRY(writer->write(capture)), label, stop); },
      [this](const Status& written) {
        if (!written && !std::exchange(warned_, true))
          window_.notice().post(Tone::Warning,
                                "Unsaved work would not come back after a crash: " +
                                    views::shown(written.error().message, 400),
                                "Dismiss");
      });
}

void Autosave::offerAbandoned() {
  const std::vector<QString> left = RecoveryFile::abandoned(folder_);
  if (left.empty()) return offer_.hide();
  offered_ = left.front();
  const QString more = left.size() > 1
                           ? QString(" There is older work too, from %1.")
                                 .arg(views::counted(std::ssize(left) - 1, "more window"))
                           : QString();
  offer_.post(
      Tone::Warning,
      QString("hloscope ended with unsaved work on %1, last changed %2.")
              .arg(views::shown(RecoveryFile::labelOf(offered_).title.toStdString(), 120),
                   QLocale::c().toString(QFileInfo(offered_).lastModified(), "d MMM 'at' hh:mm")) +
          more,
      "Recover");
}

// Another window has the same offer, and may have been quicker.
std::shared_ptr<RecoveryFile> Autosave::claimOffered() {
  auto file = std::make_shared<RecoveryFile>(offered_);
  if (file->claim() && QFileInfo::exists(offered_)) return file;
  offerAbandoned();
  return nullptr;
}

void Autosave::recover() {
  recovering_ = claimOffered();
  if (!recovering_) return;
  offer_.hide();
  recovered_ = std::make_shared<std::weak_ptr<const OpenedInput>>();
  const RecoveryLabel label = RecoveryFile::labelOf(offered_);
  window_.session().openRecovered(
      label.title, label.path,
      [file = offered_, label, recovered = recovered_](const std::stop_token& stop) {
        const Result<std::string> bytes = document::readSessionFile(file.toStdString());
        Reading reading =
            bytes ? readSession(label.path, file, *bytes, stop)
                  : tl::unexpected(LoadFailure{file, file, {{.message = bytes.error().message}}});
        if (reading) *recovered = *reading;
        return reading;
      });
}

void Autosave::discard() {
  if (const std::shared_ptr<RecoveryFile> file = claimOffered()) {
    file->remove();
    offerAbandoned();
  }
}

}  // namespace hloscope
