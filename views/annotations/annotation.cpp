#include "views/annotations/annotation.h"

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

namespace hloscope::views {
namespace {

using Json = nlohmann::ordered_json;
using Kind = Annotation::Kind;

// No annotation nests deeper than the list, itself, its pins and one pin.
constexpr int kMaxDepth = 4;

Json numberOrName(const std::string& text) {
  uint32_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return std::to_string(number) == text ? Json(number) : Json(text);
}

Json pinToJson(const Pin& pin) {
  if (pin.step.empty() && pin.computation.empty()) return pin.name;
  Json json{{"name", pin.name}};
  if (!pin.step.empty()) json["step"] = numberOrName(pin.step);
  if (!pin.computation.empty()) json["computation"] = pin.computation;
  return json;
}

Json toJson(const Annotation& annotation) {
  Json json{{"kind", kAnnotationKindNames[static_cast<size_t>(annotation.kind)]}};
  for (const Pin& pin : annotation.pins) json["on"].push_back(pinToJson(pin));
  if (!annotation.text.empty()) json["text"] = annotation.text;
  if (annotation.ink != Annotation().ink)
    json["color"] = kInkNames[static_cast<size_t>(annotation.ink)];
  if (!annotation.from.empty()) json["from"] = numberOrName(annotation.from);
  if (!annotation.until.empty()) json["until"] = numberOrName(annotation.until);
  if (!annotation.branch.empty()) json["branch"] = numberOrName(annotation.branch);
  if (annotation.offset) json["offset"] = Json::array({annotation.offset->x, annotation.offset->y});
  return json;
}

Result<std::string> textOf(const Json& value, std::string_view field) {
  if (!value.is_string()) return fail("'{}' must be a string", field);
  return value.get<std::string>();
}

Result<std::string> numberOrNameOf(const Json& value, std::string_view field) {
  if (value.is_number_unsigned()) return std::to_string(value.get<uint64_t>());
  if (!value.is_string()) return fail("'{}' must be a number or a name", field);
  return value.get<std::string>();
}

template <typename Enum>
Result<Enum> choiceOf(const Json& value, std::string_view field,
                      std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, value.is_string() ? value.get<std::string>() : "");
  if (found == names.end()) return fail("'{}' must be one of: {}", field, fmt::join(names, ", "));
  return static_cast<Enum>(found - names.begin());
}

Result<Pin> pinOf(const Json& value) {
  if (value.is_string()) return Pin{.name = value.get<std::string>()};
  if (!value.is_object()) return fail("'on' must hold names, or objects with a name and a step");
  Pin pin;
  for (const auto& item : value.items()) {
    if (item.key() == "name")
      pin.name = HLO_TRY(textOf(item.value(), item.key()));
    else if (item.key() == "step")
      pin.step = HLO_TRY(numberOrNameOf(item.value(), item.key()));
    else if (item.key() == "computation")
      pin.computation = HLO_TRY(textOf(item.value(), item.key()));
    else
      return fail("a pin has no field '{}', only name, step and computation", item.key());
  }
  return pin;
}

Result<std::vector<Pin>> pinsOf(const Json& value) {
  std::vector<Pin> pins;
  for (const Json& each : value.is_array() ? value : Json::array({value}))
    pins.push_back(HLO_TRY(pinOf(each)));
  return pins;
}

Result<NoteOffset> offsetOf(const Json& value) {
  const auto fits = [](const Json& each) {
    return each.is_number() && std::abs(each.get<double>()) <= kMaxNoteOffset;
  };
  if (!value.is_array() || value.size() != 2 || !fits(value[0]) || !fits(value[1]))
    return fail("'offset' must be two numbers, each within {} of 0", kMaxNoteOffset);
  return NoteOffset{value[0].get<int>(), value[1].get<int>()};
}

Status readField(Annotation& annotation, const std::string& key, const Json& value) {
  if (key == "kind")
    annotation.kind = HLO_TRY(choiceOf<Kind>(value, key, kAnnotationKindNames));
  else if (key == "on")
    annotation.pins = HLO_TRY(pinsOf(value));
  else if (key == "text")
    annotation.text = HLO_TRY(textOf(value, key));
  else if (key == "color")
    annotation.ink = HLO_TRY(choiceOf<Annotation::Ink>(value, key, kInkNames));
  else if (key == "from")
    annotation.from = HLO_TRY(numberOrNameOf(value, key));
  else if (key == "until")
    annotation.until = HLO_TRY(numberOrNameOf(value, key));
  else if (key == "branch")
    annotation.branch = HLO_TRY(numberOrNameOf(value, key));
  else if (key == "offset")
    annotation.offset = HLO_TRY(offsetOf(value));
  else
    return fail(
        "there is no field '{}', only kind, on, text, color, from, until, branch and offset", key);
  return {};
}

Result<Annotation> annotationOf(const Json& value) {
  if (!value.is_object()) return fail("it must be an object");
  Annotation annotation;
  for (const auto& item : value.items()) HLO_CHECK(readField(annotation, item.key(), item.value()));
  HLO_CHECK(validate(annotation));
  return annotation;
}

}  // namespace

Status validate(const Annotation& annotation) {
  const std::string_view kind = kAnnotationKindNames[static_cast<size_t>(annotation.kind)];
  const size_t pins = annotation.pins.size();
  if (annotation.kind == Kind::Caption && pins != 0) return fail("a caption is on no instruction");
  if (annotation.kind == Kind::Arrow && pins != 2) return fail("an arrow is on two instructions");
  if (annotation.kind != Kind::Caption && pins == 0)
    return fail("a {} is on at least one instruction", kind);
  if (std::ranges::any_of(annotation.pins, [](const Pin& pin) { return pin.name.empty(); }))
    return fail("a pin needs an instruction's name");
  if ((annotation.kind == Kind::Note || annotation.kind == Kind::Caption) &&
      annotation.text.empty())
    return fail("a {} needs a text", kind);
  if (annotation.text.size() > kMaxAnnotationText)
    return fail("its text is longer than {} bytes", kMaxAnnotationText);
  return {};
}

std::string annotationsToJson(std::span<const Annotation> annotations) {
  Json list = Json::array();
  for (const Annotation& annotation : annotations) list.push_back(toJson(annotation));
  return list.dump(2, ' ', false, Json::error_handler_t::replace);
}

Result<Annotations> annotationsFromJson(std::string_view text) {
  // The library copies a value by recursion, so what lies deeper is dropped as it is read.
  const auto isShallow = [](int depth, Json::parse_event_t, Json&) { return depth <= kMaxDepth; };
  Json list;
  try {
    list = Json::parse(text, isShallow);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    return fail("this is not JSON: {}", message.substr(message.find("] ") + 2, 200));
  }
  if (!list.is_array()) return fail("the annotations must be a JSON array");
  Annotations annotations;
  for (const Json& value : list) {
    Result<Annotation> annotation = annotationOf(value);
    if (!annotation)
      return fail("annotation {}: {}", annotations.size() + 1, annotation.error().message);
    annotations.push_back(std::move(*annotation));
  }
  return annotations;
}

}  // namespace hloscope::views
