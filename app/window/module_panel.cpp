#include "app/window/module_panel.h"

#include <QHeaderView>
#include <algorithm>
#include <numeric>

#include "core/xla_dump/dump.h"
#include "views/common/wording.h"

namespace hloscope {
namespace {

using Row = views::ChoiceList::Row;

constexpr std::array kDumpColumns{2, 3};

// Going by the files, because nothing has been read yet.
std::vector<size_t> listedOrder(const OpenedInput& input) {
  std::vector<size_t> order(input.moduleCount());
  std::iota(order.begin(), order.end(), 0);
  if (!input.dump) return order;
  const size_t likeliest = input.find(std::nullopt).value_or(0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t module) {
    const xla::Snapshot& last = input.dump->modules[module]->snapshots.back();
    return std::pair(module == likeliest, last.text || last.proto ? last.file().bytes : 0);
  });
  return order;
}

Row rowOfModule(const Module& module, size_t position) {
  QStringList parameters;
  for (const InstrId id : module.entry().parameters) {
    if (parameters.size() == 30) break;
    parameters << views::shapeText(module[id].shape, 60);
  }
  return {static_cast<int>(position),
          {QString("%1  ").arg(position + 1) + views::shown(module.header.name, 100),
           views::numberText(module.instructionCount())},
          "(" + parameters.join(", ") + ") -> " +
              views::shapeText(module.root(module.header.entry).shape, 100)};
}

Row rowOfCompilation(const xla::Compilation& compilation, size_t position) {
  return {static_cast<int>(position), {views::shown(compilation.id, 200)}, "…"};
}

QString unknownFiles(const xla::Dump& dump) {
  if (dump.unknown.empty()) return {};
  return views::plainTip("Not read, being of no known kind: " +
                         views::shown(fmt::format("{}", fmt::join(dump.unknown, ", ")), 1000));
}

void fillIn(Row& row, const xla::Overview& overview) {
  const auto text = [](std::optional<int64_t> figure, QString (*format)(int64_t)) {
    return figure ? format(*figure) : "–";
  };
  row.cells << text(overview.instructions, views::numberText)
            << text(overview.kernels, views::numberText)
            << text(overview.allocatedBytes, views::bytesText);
  row.detail = views::shown(overview.signature, 400);
}

}  // namespace

ModulePanel::ModulePanel(Session& session)
    : ChoiceList(
          "Modules",
          {{"Module", "", ""},
           {"Instrs", "Instructions; in a dump, of the last snapshot", "000,000"},
           {"Kernels", "Launches in XLA's thunks, or else as hloscope counts them", "Kernels"},
           {"Allocated", "By XLA's buffer assignment", "0.00 MiB "}}),
      session_(session) {
  connect(&session, &Session::opened, this, &ModulePanel::list);
  connect(&session, &Session::closed, this, &ModulePanel::list);
  connect(this, &ChoiceList::chosen, &session, &Session::chooseModule);
}

void ModulePanel::list() {
  const InputPtr input = session_.input();
  if (std::exchange(input_, input) != input) {
    job_.cancel();
    rows_.clear();
    const std::vector<size_t> order = input ? listedOrder(*input) : std::vector<size_t>();
    for (const size_t module : order)
      rows_.push_back(input->dump ? rowOfCompilation(*input->dump->modules[module], module)
                                  : rowOfModule(*input->modules[module], module));
    for (const int column : kDumpColumns) setColumnHidden(column, !input || !input->dump);
    const int64_t unknown = input && input->dump ? std::ssize(input->dump->unknown) : 0;
    headerItem()->setText(
        0, unknown > 0 ? "Module (and " + views::counted(unknown, "unknown file") + ")" : "Module");
    headerItem()->setToolTip(0, input && input->dump ? unknownFiles(*input->dump) : QString());
    if (input && input->dump)
      job_.stream([this, dump = input->dump, order](const std::stop_token& stop,
                                                    const views::BackgroundJob::Post& post) {
        for (size_t row = 0; row < order.size() && !stop.stop_requested(); ++row)
          post([this, row, overview = xla::readOverview(*dump->modules[order[row]])] {
            fillIn(rows_[row], overview);
            setRow(static_cast<int>(row), rows_[row]);
          });
      });
  }
  setRows(rows_, static_cast<int>(session_.currentModule()));
}

void ModulePanel::advance(int direction) {
  const int64_t row = indexOfTopLevelItem(currentItem()) + direction;
  if (row >= 0 && row < std::ssize(rows_)) session_.chooseModule(rows_[row].id);
}

}  // namespace hloscope
