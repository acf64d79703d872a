#include <archive.h>
#include <archive_entry.h>
#include <QDir>

#include "core/support/files.h"
#include "tests/core/modules.h"
#include "tests/core/xla_dump/scratch_dump.h"
#include "tests/support/fixtures.h"
#include "tests/support/suite.h"

namespace hloscope::test {
namespace {

struct Member {
  std::string name, contents, symlink, hardlink;
  int64_t hole = 0;  // zeros after the contents, which a tar need not store
};

// The ending picks the format and the compression.
void pack(const std::string& path, const std::vector<Member>& members) {
  const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
  if (archive_write_set_format_filter_by_ext(writer.get(), path.c_str()) != ARCHIVE_OK ||
      archive_write_open_filename(writer.get(), path.c_str()) != ARCHIVE_OK)
    qFatal("cannot write %s", path.c_str());
  for (const Member& member : members) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                         archive_entry_free);
    archive_entry_set_pathname(entry.get(), member.name.c_str());
    archive_entry_set_filetype(entry.get(), member.symlink.empty() ? AE_IFREG : AE_IFLNK);
    archive_entry_set_size(entry.get(), std::ssize(member.contents) + member.hole);
    if (!member.symlink.empty()) archive_entry_set_symlink(entry.get(), member.symlink.c_str());
    if (!member.hardlink.empty()) archive_entry_set_hardlink(entry.get(), member.hardlink.c_str());
    if (member.hole > 0)
      archive_entry_sparse_add_entry(entry.get(), 0, std::ssize(member.contents));
    archive_write_header(writer.get(), entry.get());
    archive_write_data(writer.get(), member.contents.data(), member.contents.size());
  }
}

std::vector<Member> twoFiles() {
  return {{"./d/module_0001.jit_f.before_optimizations.txt", chainOf(3)},
          {"./d/module_0001.jit_f.cpu_after_optimizations.txt", chainOf(200, true)}};
}

}  // namespace

class ArchiveTest : public QObject {
  Q_OBJECT

 private slots:
  void everyFormatOpens() {
    const ScratchDump folder;
    for (const char* name : {"d.tar", "d.tar.gz", "d.tar.xz", "d.tar.bz2", "d.zip"}) {
      const std::string path = folder.path() + "/" + name;
      pack(path, twoFiles());
      QVERIFY(xla::isDump(path));
      QCOMPARE(passesOf(xla::openDump(path).value().modules.at(0)), "input after-optimizations*");
    }
    QVERIFY(!xla::isDump(folder.add("model.hlo", chainOf(100))));
    QVERIFY(!xla::isDump(folder.add("zeros", std::string(2048, '\0'))));
    QVERIFY(!xla::isDump(sourcePath("tests/bench/scale/train_1k.hlo.xz")));
    HLOSCOPE_VERIFY_CONTAINS(
        xla::openDump(sourcePath("tests/workloads/softmax/small.in.npz")).error().message, ".npz");
  }

  void linksAndOddNamesAreLeftOutAndNothingIsWritten() {
    const ScratchDump outside, temporary;
    const std::string target = outside.add("target.txt", chainOf(1));
    const std::string path = outside.path() + "/d.tar";
    std::vector<Member> members = twoFiles();
    members.push_back({"../module_0002.up.before_optimizations.txt", chainOf(1)});
    members.push_back(
        {outside.path() + "/module_0003.absolute.before_optimizations.txt", chainOf(1)});
    members.push_back({"module_0004.\033[2J.before_optimizations.txt", chainOf(1)});
    members.push_back({.name = "module_0005.soft.before_optimizations.txt", .symlink = target});
    members.push_back(
        {.name = "module_0006.hard.before_optimizations.txt", .hardlink = members[0].name});
    pack(path, members);

    const QByteArray before = qgetenv("TMPDIR");
    qputenv("TMPDIR", temporary.path().c_str());
    const Result<xla::Dump> dump = xla::openDump(path);
    before.isEmpty() ? qunsetenv("TMPDIR") : qputenv("TMPDIR", before);
    QCOMPARE(dump.value().modules.size(), 1U);
    QCOMPARE(dump->problems.size(), 5U);
    QCOMPARE(joined(dump->problems).find('\033'), std::string::npos);
    QVERIFY(QDir(temporary.path().c_str()).isEmpty());
    QCOMPARE(QDir(outside.path().c_str()).entryList(QDir::Files),
             QStringList({"d.tar", "target.txt"}));
  }

  void bombsAreRefusedByTheirLimit() {
    const ScratchDump folder;
    const std::string path = folder.path() + "/d.tar.gz";
    pack(path, {{.name = "a.txt", .contents = "x", .hole = kMaxTextBytes}});
    HLOSCOPE_VERIFY_CONTAINS(xla::openDump(path).error().message, "limit of 1 GiB");
    const std::string spaces(400'000, ' ');
    pack(path, {{"a", spaces}, {"../b", spaces}, {"c", spaces}});
    HLOSCOPE_VERIFY_CONTAINS(xla::openArchive(path, {}, 1 << 20).error().message,
                             "limit of 1.00 MiB");
  }

  void anArchiveCutShortKeepsItsWholeMembers() {
    const ScratchDump folder;
    const std::string path = folder.path() + "/d.tar";
    pack(path, twoFiles());
    const xla::Dump dump =
        xla::openDump(folder.add("cut.tar", readFile(path).value().substr(0, 3000))).value();
    HLOSCOPE_VERIFY_CONTAINS(joined(dump.problems), "cut short");
    QCOMPARE(passesOf(dump.modules.at(0)), "input");
  }
};

}  // namespace hloscope::test

HLOSCOPE_SUITE(hloscope::test::ArchiveTest)
#include "archive_test.moc"
