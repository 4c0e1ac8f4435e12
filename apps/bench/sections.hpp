#pragma once

#include <cstdint>
#include <string>

// Each section prints Markdown to standard output. docs/benchmarks.md gives their methods.
namespace tightmc::bench {

/// Which random trades `sweep` and `truth` take. `interfaces` heeds `only`.
struct Options {
  int count = 100;
  std::uint64_t seed = 1;
  double time_limit = 2;  ///< Seconds for one request.
  std::string only;       ///< Text that a trade's kind, such as "heston asian", must hold.
};

void paths(const Options& options);
void factors(const Options& options);
void accuracy(const Options& options);
void books(const Options& options);
void greeks(const Options& options);
void payoffs(const Options& options);
void sweep(const Options& options);
void interfaces(const Options& options);
void truth(const Options& options);

}  // namespace tightmc::bench
