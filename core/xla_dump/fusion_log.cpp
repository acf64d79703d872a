#include "core/xla_dump/fusion_log.h"

#include "core/ir/quoted.h"
#include "core/xla_dump/scanning.h"

namespace hloscope::xla {
namespace {

using Kind = FusionRecord::Kind;

std::optional<Kind> kindOf(std::string_view message) {
  if (message == "fusion") return Kind::Fused;
  if (message == "producer_ineligible") return Kind::Ineligible;
  if (message == "update_priority") return Kind::Priority;
  return std::nullopt;
}

void readField(ProtoLine field, FusionRecord& record) {
  const auto number = [&](double& out) {
    std::from_chars(field.value.data(), field.value.data() + field.value.size(), out);
  };
  if (field.name == "producer_name")
    record.producer = takeValue(field.value);
  else if (field.name == "consumer_name" || field.name == "consumer_names")
    record.consumers.push_back(takeValue(field.value));
  else if (field.name == "fusion_name")
    record.fusion = takeValue(field.value);
  else if (field.name == "reason")
    record.reason = takeValue(field.value);
  else if (field.name == "us_fused")
    number(record.fusedUs);
  else if (field.name == "us_unfused")
    number(record.unfusedUs);
}

bool isWhole(const FusionRecord& record) {
  return !record.producer.empty() &&
         (record.kind != Kind::Fused || (record.consumers.size() == 1 && !record.fusion.empty()));
}

FusionFrame frameOf(std::string label) {
  FusionFrame frame{.label = std::move(label)};
  constexpr std::string_view kDueTo = " due to: ";
  std::string_view rest = frame.label;
  if (const size_t at = rest.find(kDueTo); at != rest.npos) {
    frame.reason = rest.substr(at + kDueTo.size());
    rest = rest.substr(0, at);
  }
  while (skipPast(rest, "|")) {
    const size_t end = rest.find('|');
    if (end == rest.npos) break;
    frame.names.emplace_back(rest.substr(0, end));
    rest.remove_prefix(end + 1);
  }
  return frame;
}

// [picture, "label", "selector"]. XLA escapes the strings as C does, so they are not quite JSON.
std::optional<std::string> takeLabel(std::string_view& text) {
  const auto next = [&](std::string_view token) {
    return take(text = withoutLeadingSpace(text), token);
  };
  if (!next("[") || !takeNumber(text) || !next(",")) return std::nullopt;
  std::string label = takeValue(text = withoutLeadingSpace(text));
  if (next(",")) takeValue(text = withoutLeadingSpace(text));
  if (!next("]")) return std::nullopt;
  next(",");
  return label;
}

}  // namespace

FusionLog parseFusionLog(std::string_view text) {
  FusionLog log;
  std::optional<FusionRecord> record;
  int64_t depth = 0;
  Lines lines(text);
  while (const std::optional<std::string_view> line = lines.next()) {
    ProtoLine field(*line);
    if (field.opens) {
      if (const std::optional<Kind> kind = kindOf(field.name); ++depth == 2 && kind)
        record = FusionRecord{.kind = *kind, .line = lines.number()};
    } else if (field.closes) {
      if (depth-- != 2 || !record) continue;
      if (isWhole(*record))
        log.records.push_back(std::move(*record));
      else if (log.problem.empty())
        log.problem = fmt::format("the record at line {} is incomplete", record->line);
      record.reset();
    } else if (record && depth == 2) {
      readField(field, *record);
    } else if (field.name == "hlo_module_before_fusion") {
      log.moduleBefore = takeValue(field.value);
    }
  }
  if (depth != 0) log.problem = fmt::format("the file is cut short at line {}", lines.number());
  return log;
}

FusionFrames parseFusionFrames(std::string_view html) {
  FusionFrames parsed;
  if (!skipPast(html, "const frames = [")) return {.problem = "the page has no list of frames"};
  while (!take(html = withoutLeadingSpace(html), "]")) {
    std::optional<std::string> label = takeLabel(html);
    if (!label) {
      parsed.problem = fmt::format("frame {} is cut short or damaged", parsed.frames.size());
      break;
    }
    parsed.frames.push_back(frameOf(std::move(*label)));
  }
  return parsed;
}

FusionLog readFusionLog(const Compilation& compilation) {
  std::string path;
  const Result<std::string> text = compilation.readReport(".priority_fusion_dump.txt", path);
  FusionLog log = text ? parseFusionLog(*text) : FusionLog{.problem = text.error().message};
  // XLA writes the module last, so a cut between two records shows only by its absence.
  if (!path.empty() && log.problem.empty() && log.moduleBefore.empty())
    log.problem = "the file is cut short: it ends before hlo_module_before_fusion";
  log.file = std::move(path);
  return log;
}

std::vector<FusionFrames> readFusionFrames(const Compilation& compilation) {
  std::vector<FusionFrames> all;
  for (const File& file : compilation.files) {
    if (!file.path.ends_with("_fusion.html") || !contains(file.name(), ".module_")) continue;
    const Result<std::string> html = compilation.read(file);
    FusionFrames& frames = all.emplace_back(html ? parseFusionFrames(*html)
                                                 : FusionFrames{.problem = html.error().message});
    frames.file = file.path;
    frames.computation = file.name().substr(0, file.name().rfind(".module_"));
  }
  return all;
}

}  // namespace hloscope::xla
