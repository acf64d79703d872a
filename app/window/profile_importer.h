#pragma once

#include "app/window/session.h"

namespace hloscope {

// Puts the times of a jax.profiler trace on the module that XLA ran: the last of a dump, or else
// the module as given. One that lies in or beside a dump is imported unasked.
class ProfileImporter : public QObject {
  Q_OBJECT

 public:
  ProfileImporter(Session& session, QObject* parent);

  void import(const QString& path);  // once the module is there
  void cancel();
  bool busy() const { return job_.busy(); }

 Q_SIGNALS:
  void imported(const QString& file, const QStringList& warnings);
  void failed(const QString& path, const hloscope::Error& error);
  void busyChanged();

 private:
  void proceed();
  void read(const QString& path, const ModulePtr& module);

  Session& session_;
  QString wanted_;
  views::BackgroundJob job_{this};
};

}  // namespace hloscope
