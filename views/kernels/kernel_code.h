#pragma once

#include <map>
#include <mutex>
#include <stop_token>

#include "views/text/listing.h"

namespace hloscope::views {

// The instruction and, for a fusion, its body.
ListingPtr listKernel(const Module& module, InstrId kernel);

// Finds a kernel's LLVM IR or PTX: XLA's own if the dump has it, and otherwise ours, from a worker
// process. Keeps what it last compiled. Blocks, on any thread.
class CodeFinder {
 public:
  explicit CodeFinder(QString program) : program_(std::move(program)) {}

  // The caption says whose code it is, and its launch size where that is known.
  Result<ListingPtr> find(const ComparedModule& side, InstrId kernel, Language language,
                          const std::stop_token& stop);

 private:
  using Files = std::map<std::string, std::string>;  // by the instruction that they belong to

  Result<Files> compile(const Module& module, const std::string& device, Language language,
                        const std::stop_token& stop) const;
  Result<ListingPtr> findOurs(const ComparedModule& side, InstrId kernel, Language language,
                              const std::stop_token& stop);

  const QString program_;
  std::mutex mutex_;  // for the rest
  std::weak_ptr<const Module> module_;
  std::string device_;
  std::map<Language, Files> compiled_;
};

}  // namespace hloscope::views
