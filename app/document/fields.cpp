#include "app/document/fields.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/document/field_names.h"
#include "core/text/suggestion.h"

namespace hloscope::document {
namespace {

using Json = nlohmann::ordered_json;
using views::PairOverride;

// The library copies and prints by recursion. No field of ours lies half as deep.
constexpr int kMaxDepth = 24;
constexpr size_t kMaxWarnings = 20;
constexpr size_t kColumns = 100;
// Far above any time, size or place, and low enough for the views to calculate with.
constexpr double kMaxMagnitude = 1e18;

template <typename T>
concept Optional = std::is_same_v<T, std::optional<typename T::value_type>>;
template <typename T>
concept List = std::is_same_v<T, std::vector<typename T::value_type>>;

template <typename T>
Json toJson(const T& value);

template <typename T>
Json allFieldsOf(const T& value) {
  Json object = Json::object();
  const auto write = [&](const char* name, const auto& field) { object[name] = toJson(field); };
  listFields(value, write);
  return object;
}

template <typename T>
Json toJson(const T& value) {
  if constexpr (std::is_enum_v<T>) {
    return choicesOf(value)[static_cast<size_t>(value)];
  } else if constexpr (std::is_arithmetic_v<T> || Is<T, std::string>) {
    return value;
  } else if constexpr (Is<T, views::Annotations>) {
    return Json::parse(views::annotationsToJson(value));
  } else if constexpr (Is<T, PairOverride>) {
    Json object;
    object[value.kind == PairOverride::Veto ? "veto" : "force"] = Names{value.first, value.second};
    return object;
  } else if constexpr (Optional<T>) {
    return value ? toJson(*value) : Json();
  } else if constexpr (List<T>) {
    Json list = Json::array();
    for (const auto& each : value) list.push_back(toJson(each));
    return list;
  } else {
    static const Json kDefaults = allFieldsOf(T());
    Json object = allFieldsOf(value);
    for (const auto& each : kDefaults.items())
      if (object[each.key()] == each.value()) object.erase(each.key());
    return object;
  }
}

std::string oneLine(const Json& json) {
  if (!json.is_structured()) return json.dump(-1, ' ', false, Json::error_handler_t::replace);
  std::vector<std::string> items;
  for (const auto& each : json.items())
    items.push_back((json.is_object() ? oneLine(each.key()) + ": " : "") + oneLine(each.value()));
  const std::string joined = fmt::format("{}", fmt::join(items, ", "));
  return json.is_object() ? '{' + joined + '}' : '[' + joined + ']';
}

// What is short stays on one line, and so does a kernel.
void print(std::string& text, const Json& json, size_t indent) {
  if (const std::string line = oneLine(json);
      !json.is_structured() || json.contains("instruction") ||
      (indent > 0 && text.size() - text.rfind('\n') + line.size() <= kColumns)) {
    text += line;
    return;
  }
  text += json.is_object() ? '{' : '[';
  for (const char* separator = "\n"; const auto& each : json.items()) {
    text.append(std::exchange(separator, ",\n")).append(indent + 2, ' ');
    if (json.is_object()) text += oneLine(each.key()) + ": ";
    print(text, each.value(), indent + 2);
  }
  text.append("\n").append(indent, ' ') += json.is_object() ? '}' : ']';
}

// Keeps the first error, and goes on as if the faulty field were absent.
class Reader {
 public:
  Reader(SourceSpan where, std::vector<Diagnostic>& warnings)
      : where_(where), warnings_(warnings) {}

  template <typename T>
  void read(const Json& json, const std::string& path, T& value) {
    if constexpr (std::is_enum_v<T>) {
      const Choices names = choicesOf(value);
      const auto found = std::ranges::find(names, json.is_string() ? json.get<std::string>() : "");
      if (expect(found != names.end(), path, fmt::format("one of: {}", fmt::join(names, ", "))))
        value = static_cast<T>(found - names.begin());
    } else if constexpr (Optional<T>) {
      read(json, path, value.emplace(typename T::value_type()));
    } else if constexpr (List<T>) {
      if (!expect(json.is_array(), path, "a list in [ ]")) return;
      value.resize(json.size());
      for (size_t index = 0; index < value.size(); ++index)
        read(json[index], fmt::format("{}[{}]", path, index + 1), value[index]);
    } else if (expect(json.is_object(), path, "an object in { }")) {
      readObject(json, path, value);
    }
  }

  void read(const Json& json, const std::string& path, bool& value) {
    if (expect(json.is_boolean(), path, "true or false")) value = json.get<bool>();
  }

  void read(const Json& json, const std::string& path, int64_t& value) {
    if (expect(json.is_number_unsigned() && json.get<uint64_t>() <= INT64_MAX, path,
               "a whole number, 0 or more"))
      value = json.get<int64_t>();
  }

  // Only a place can be negative.
  void read(const Json& json, const std::string& path, double& value) {
    const bool place = path.ends_with(".x") || path.ends_with(".y");
    if (expect(json.is_number() && std::abs(json.get<double>()) <= kMaxMagnitude &&
                   (place || json.get<double>() >= 0),
               path, place ? "a number within 1e18 of 0" : "a number from 0 to 1e18"))
      value = json.get<double>();
  }

  // People write the number of a snapshot or a module without quotes.
  void read(const Json& json, const std::string& path, std::string& value) {
    if (expect(json.is_string() || json.is_number_unsigned(), path, "a string"))
      value = json.is_string() ? json.get<std::string>() : json.dump();
  }

  void read(const Json& json, const std::string& path, PairOverride& wish) {
    const bool single = json.is_object() && json.size() == 1;
    if (!expect(single && (json.contains("veto") || json.contains("force")) &&
                    json.front().is_array() && json.front().size() == 2,
                path, R"({"veto": [A, B]} or {"force": [A, B]})"))
      return;
    wish.kind = json.contains("veto") ? PairOverride::Veto : PairOverride::Force;
    read(json.front()[0], path, wish.first);
    read(json.front()[1], path, wish.second);
    expect(wish.first != wish.second, path, "about two instructions");
  }

  void read(const Json& json, const std::string& /*path*/, views::Annotations& annotations) {
    if (Result<views::Annotations> read = views::annotationsFromJson(json.dump()))
      annotations = std::move(*read);
    else if (status_)
      status_ = failAt(where_, "{}", read.error().message);
  }

  const Status& status() const { return status_; }

 private:
  template <typename T>
  void readObject(const Json& json, const std::string& path, T& value) {
    const std::string prefix = path.empty() ? path : path + '.';
    std::vector<std::string_view> known;
    const auto readField = [&](const char* name, auto& field) {
      known.emplace_back(name);
      if (const auto found = json.find(name); found != json.end() && !found->is_null())
        read(*found, prefix + name, field);
    };
    listFields(value, readField);
    for (const auto& each : json.items())
      if (std::ranges::count(known, each.key()) == 0 && warnings_.size() < kMaxWarnings)
        warnings_.push_back(
            {Severity::Warning, where_,
             fmt::format("the field {:?} is ignored: there is none such{}",
                         prefix + each.key().substr(0, 100), didYouMean(each.key(), known))});
  }

  bool expect(bool holds, const std::string& path, std::string_view what) {
    if (!holds && status_)
      status_ = failAt(where_, "{} must be {}", path.empty() ? "this" : "'" + path + "'", what);
    return holds;
  }

  SourceSpan where_;
  std::vector<Diagnostic>& warnings_;
  Status status_;
};

SourceSpan placeOf(std::string_view text, size_t offset, SourceSpan start) {
  const std::string_view before = text.substr(0, offset);
  const auto lines = static_cast<int>(std::ranges::count(before, '\n'));
  const auto column = static_cast<int>(before.size() - (before.rfind('\n') + 1));
  return {start.line + lines, (lines == 0 ? start.column : 1) + column};
}

Result<Json> parse(std::string_view text, SourceSpan start) {
  bool tooDeep = false;
  const auto isShallow = [&](int depth, Json::parse_event_t, Json&) {
    tooDeep = tooDeep || depth > kMaxDepth;
    return !tooDeep;
  };
  // What follows the library's own account of the place.
  const auto causeOf = [](std::string_view message, std::string_view after) {
    return message.substr(message.find(after) + after.size(), 200);
  };
  try {
    Json json = Json::parse(text, isShallow, true, true);
    if (tooDeep) return failAt(start, "the JSON nests deeper than the limit of {}", kMaxDepth);
    return json;
  } catch (const Json::parse_error& error) {
    return failAt(placeOf(text, error.byte - 1, start), "this is not JSON: {}",
                  causeOf(error.what(), ": "));
  } catch (const Json::exception& error) {
    return failAt(start, "this is not JSON: {}", causeOf(error.what(), "] "));
  }
}

template <typename T>
Status readInto(std::string_view text, SourceSpan start, T& value,
                std::vector<Diagnostic>& warnings) {
  Reader reader(start, warnings);
  reader.read(HLO_TRY(parse(text, start)), "", value);
  return reader.status();
}

}  // namespace

Status readFields(std::string_view text, SourceSpan start, Document& document,
                  std::vector<Diagnostic>& warnings) {
  return readInto(text, start, document, warnings);
}

Status readFields(std::string_view text, SourceSpan start, Cue& cue,
                  std::vector<Diagnostic>& warnings) {
  return readInto(text, start, cue, warnings);
}

Status readFields(std::string_view text, SourceSpan start, NamedWhatIf& whatIf,
                  std::vector<Diagnostic>& warnings) {
  return readInto(text, start, whatIf, warnings);
}

std::string writeFields(const Document& document) {
  std::string text;
  print(text, toJson(document), 0);
  return text + '\n';
}

}  // namespace hloscope::document
