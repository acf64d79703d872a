#include "core/load/foreign.h"

#include <algorithm>

namespace hloscope {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kFromJax =
    R"(in JAX, print(jax.jit(f).lower(*args).as_text(dialect="hlo")) gives HLO)";
constexpr std::string_view kFromDump =
    "open the .txt or .pb file that --xla_dump_to writes for the module";
constexpr std::string_view kUnpackIt = "unpack it first; only gzip and xz are read as they are";
constexpr std::string_view kGiveItsPath =
    "if it is a whole archive of an XLA dump, give its path, or unpack it and open the folder";

struct Signature {
  std::string_view start, what, advice;
  size_t offset = 0;
};

constexpr std::string_view kMlirBytecode = "ML\xefR";

constexpr Signature kBinaries[] = {
    {kMlirBytecode, "MLIR bytecode", kFromJax},
    {"\x89PNG", "a PNG image", "copy the module's text, not a picture of it"},
    {"\xff\xd8\xff", "a JPEG image", "copy the module's text, not a picture of it"},
    {"GIF8", "a GIF image", "copy the module's text, not a picture of it"},
    {"%PDF-", "a PDF document", "copy the module's text out of it"},
    {"PK\x03\x04", "a zip archive or an .npz file", kGiveItsPath},
    {"ustar\0"sv, "a tar archive", kGiveItsPath, 257},
    {"ustar  \0"sv, "a tar archive", kGiveItsPath, 257},
    {"\x28\xb5\x2f\xfd", "compressed with zstd", kUnpackIt},
    {"1AY&SY", "compressed with bzip2", kUnpackIt, 4},
    {"\x93NUMPY", "a NumPy array", "arrays go in an .npz file after run's --inputs"},
    {"\177ELF", "a program or an object file", kFromDump}};

constexpr Signature kTexts[] = {
    {"{ lambda", "a jaxpr", kFromJax},
    {R"(b'ML\xefR)", "MLIR bytecode", kFromJax},
    {"<jax.", "the repr of a JAX object", kFromJax},
    {"<jaxlib.", "the repr of a JAX object", kFromJax},
    {"name: \"", "a proto in text format", kFromDump},
    {"hlo_module {\n  name:", "a proto in text format", kFromDump},
    {"digraph ", "a Graphviz picture", kFromDump},
    {"<!DOCTYPE html", "a web page", "copy the module's text out of it"},
    {"<html", "a web page", "copy the module's text out of it"},
    {"<?xml", "XML or an SVG picture", kFromDump},
    {"<svg", "an SVG picture", kFromDump},
    {"; ModuleID =", "LLVM IR", kFromDump},
    {"version https://git-lfs", "a Git LFS pointer", "'git lfs pull' fetches the file itself"}};

Status refuse(const Signature& signature, SourceSpan where) {
  return failAt(where, "this is {}, not HLO; {}", signature.what, signature.advice);
}

// UTF-16 has a zero in every other byte, and is text all the same.
bool isBinary(std::string_view bytes) {
  constexpr size_t kSample = 512;
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) return false;
  const std::string_view start = bytes.substr(0, kSample);
  const auto controls = std::ranges::count_if(start, [](char c) { return c > 0 && c < '\a'; });
  return start.find("\0\0"sv) != start.npos || controls > 2;
}

}  // namespace

Status refuseForeignBinary(std::string_view bytes) {
  for (const Signature& signature : kBinaries)
    if (bytes.size() > signature.offset &&
        bytes.substr(signature.offset).starts_with(signature.start))
      return refuse(signature, {});
  if (!isBinary(bytes)) return {};
  // As jax.export writes it, inside a flatbuffer.
  if (bytes.find(kMlirBytecode) != bytes.npos) return refuse(kBinaries[0], {});
  return fail("this is binary data, but not an HloModuleProto or an HloProto; {}", kFromJax);
}

Status refuseForeignText(std::string_view text) {
  // Past white space, and the comments that a proto's text starts with.
  constexpr std::string_view kBlank = " \t\r\n";
  size_t start = text.find_first_not_of(kBlank);
  while (start != text.npos && text[start] == '#')
    start = text.find_first_not_of(kBlank, text.find('\n', start));
  if (start == text.npos) return {};
  const SourceSpan where{static_cast<int>(std::ranges::count(text.substr(0, start), '\n')) + 1,
                         static_cast<int>(start - text.rfind('\n', start))};
  for (const Signature& signature : kTexts)
    if (text.substr(start).starts_with(signature.start)) return refuse(signature, where);
  return {};
}

}  // namespace hloscope
