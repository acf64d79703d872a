#include "core/support/files.h"

#include <QTemporaryDir>
#include <filesystem>

#include "tests/core/modules.h"
#include "tests/support/suite.h"

using namespace hloscope;
namespace fs = std::filesystem;

class FilesTest : public QObject {
  Q_OBJECT

 private slots:
  void replacesAFileThroughALinkAndLeavesNothingBeside() {
    const QTemporaryDir folder;
    const fs::path root = folder.path().toStdString();
    const std::string contents("a\0\r\nb", 5);
    HLOSCOPE_VERIFY_OK(writeFile(root / "file", "what was there before"));
    fs::create_symlink("file", root / "link");
    HLOSCOPE_VERIFY_OK(writeFile(root / "link", contents));
    QCOMPARE(readFile(root / "file").value(), contents);
    QVERIFY(fs::is_symlink(root / "link"));
    QCOMPARE(std::distance(fs::directory_iterator(root), {}), 2);
  }

  void namesTheCause() {
    const QTemporaryDir folder;
    const fs::path root = folder.path().toStdString();
    HLOSCOPE_VERIFY_CONTAINS(readFile(root / "absent").error().message, "No such file");
    HLOSCOPE_VERIFY_CONTAINS(readFile(root).error().message, "Is a directory");
    HLOSCOPE_VERIFY_CONTAINS(writeFile(root / "absent" / "file", "").error().message,
                             "No such file");

    HLOSCOPE_VERIFY_OK(writeFile(root / "sparse", ""));
    fs::resize_file(root / "sparse", kMaxTextBytes + 1);
    HLOSCOPE_VERIFY_CONTAINS(readFile(root / "sparse").error().message, "limit of 1 GiB");
  }
};

HLOSCOPE_SUITE(FilesTest)
#include "files_test.moc"
