#pragma once

#include <fmt/format.h>
#include <optional>
#include <string>
#include <tl/expected.hpp>
#include <utility>

namespace hloscope {

// A place in HLO text. Lines and columns count from 1; line 0 means "not from any text".
struct SourceSpan {
  int line = 0;
  int column = 0;
  int length = 0;

  bool known() const { return line > 0; }
  bool operator==(const SourceSpan&) const = default;
};

struct Error {
  SourceSpan where;
  std::string message;
};

template <typename T>
using Result = tl::expected<T, Error>;
using Status = Result<void>;

template <typename... Args>
tl::unexpected<Error> failAt(SourceSpan where, fmt::format_string<Args...> text, Args&&... args) {
  return tl::unexpected(Error{where, fmt::format(text, std::forward<Args>(args)...)});
}

template <typename... Args>
tl::unexpected<Error> fail(fmt::format_string<Args...> text, Args&&... args) {
  return failAt({}, text, std::forward<Args>(args)...);
}

enum class Severity { Error, Warning };

struct Diagnostic {
  Severity severity = Severity::Error;
  SourceSpan where;
  std::string message;
};

}  // namespace hloscope

// Yields the value of a Result, or returns its error from the enclosing function.
#define HLO_TRY(...)                                                        \
  ({                                                                        \
    auto&& hloTried = (__VA_ARGS__);                                        \
    if (!hloTried) return tl::make_unexpected(std::move(hloTried).error()); \
    std::move(*hloTried);                                                   \
  })

// Returns the error of a Result or Status from the enclosing function, if it has one.
#define HLO_CHECK(...)                                           \
  do {                                                           \
    if (auto&& hloChecked = (__VA_ARGS__); !hloChecked)          \
      return tl::make_unexpected(std::move(hloChecked).error()); \
  } while (false)
