#include <QSemaphore>

#include "tests/support/suite.h"
#include "views/common/background_job.h"

namespace hloscope::test {

using namespace std::chrono_literals;

class BackgroundJobTest : public QObject {
  Q_OBJECT

  // Starts work that delivers 1, and returns once that work is waiting for `release_`.
  void startSlowWork(views::BackgroundJob& job) {
    job.run(
        [this](const std::stop_token&) {
          started_.release();
          release_.acquire();
          return 1;
        },
        [this](int value) { delivered_ << value; });
    started_.acquire();
  }

  void finishAllWork() {
    release_.release();
    QVERIFY(views::waitForBackgroundWork(1min));
    QCoreApplication::processEvents();
  }

  QSemaphore started_, release_;
  QList<int> delivered_;

 private Q_SLOTS:
  void init() { delivered_.clear(); }

  void aLateResultDoesNotReplaceANewerOne() {
    views::BackgroundJob job(nullptr);
    startSlowWork(job);
    job.run([](const std::stop_token&) { return 2; }, [this](int value) { delivered_ << value; });
    finishAllWork();
    QCOMPARE(delivered_, QList<int>{2});
    QVERIFY(!job.busy());
  }

  void workMayOutliveItsJob() {
    {
      views::BackgroundJob job(nullptr);
      startSlowWork(job);
      QVERIFY(job.busy());
    }
    finishAllWork();
    QVERIFY(delivered_.empty());
  }

  void aResultAlreadyQueuedIsDroppedByCancelling() {
    views::BackgroundJob job(nullptr);
    startSlowWork(job);
    release_.release();
    QVERIFY(views::waitForBackgroundWork(1min));
    job.cancel();
    QCoreApplication::processEvents();
    QVERIFY(delivered_.empty());
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::BackgroundJobTest)
#include "background_job_test.moc"
