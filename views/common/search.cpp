#include "views/common/search.h"

#include <QRegularExpression>
#include <algorithm>
#include <array>

namespace hloscope::views {
namespace {

struct Field {
  const char* prefix;
  bool whole;
  std::string (*read)(const Instruction&);
};

constexpr std::array<Field, 4> kFields{{
    {"name=", false, [](const Instruction& i) { return i.name; }},
    {"op=", true, [](const Instruction& i) { return std::string(i.opcode()); }},
    {"shape=", false, [](const Instruction& i) { return toString(i.shape); }},
    {"source=", false,
     [](const Instruction& i) { return i.metadataField("op_name").value_or(""); }},
}};

struct Term {
  std::span<const Field> fields = kFields;
  QString literal;  // so that f32[4,8] finds that shape without any escapes
  QRegularExpression pattern;

  bool matches(const Instruction& instruction) const {
    return std::ranges::any_of(fields, [&](const Field& field) {
      const QString text = QString::fromStdString(field.read(instruction));
      return (!literal.isEmpty() && text.contains(literal)) ||
             (pattern.isValid() && pattern.match(text).hasMatch());
    });
  }
};

Result<Term> parseTerm(QString word) {
  Term term;
  if (word.startsWith('%')) word.remove(0, 1);
  for (const Field& field : kFields) {
    if (!word.startsWith(field.prefix)) continue;
    word = word.section('=', 1);
    term.fields = {&field, 1};
    if (field.whole) word = QRegularExpression::anchoredPattern(word);
    break;
  }
  term.literal = word;
  term.pattern = QRegularExpression(word, QRegularExpression::CaseInsensitiveOption);
  if (!term.pattern.isValid() && !word.contains('['))
    return fail("{}", term.pattern.errorString().toStdString());
  return term;
}

}  // namespace

Result<std::vector<InstrId>> search(const Comparison& comparison, const QString& query) {
  std::vector<Term> terms;
  for (const QString& word : query.split(' ', Qt::SkipEmptyParts))
    terms.push_back(HLO_TRY(parseTerm(word)));
  std::vector<InstrId> found;
  if (terms.empty()) return found;

  for (const Side side : {Side::After, Side::Before}) {
    const Module& module = *comparison.side(side).module;
    std::vector<CompId> computations = module.computations();
    std::ranges::stable_partition(computations,
                                  [&](CompId id) { return id == module.header.entry; });
    for (const CompId computation : computations)
      for (const InstrId id : module[computation].instructions)
        if ((side == Side::After || !comparison.after.module->contains(id)) &&
            std::ranges::all_of(terms, [&](const Term& term) { return term.matches(module[id]); }))
          found.push_back(id);
  }
  return found;
}

}  // namespace hloscope::views
