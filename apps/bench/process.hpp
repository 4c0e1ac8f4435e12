#pragma once

#include <filesystem>
#include <string>
#include <vector>

// The program as a whole process, on Linux.
namespace tightmc::bench {

struct ProcessRun {
  double seconds = 0;      ///< By the wall clock, from start to exit.
  double cpu_seconds = 0;  ///< Over all its threads.
  double megabytes = 0;    ///< Peak resident memory.
  bool all_ok = true;      ///< Whether every trade was priced within its tolerance.

  [[nodiscard]] std::string flagged(const std::string& label) const {
    return all_ok ? label : label + " (not all `ok`)";
  }
};

/// Runs a program, whose standard output goes to a file. Throws if its status is over 1.
ProcessRun run_process(const std::vector<std::string>& words,
                       const std::filesystem::path& output = "/dev/null");

/// The run of median time of `tightmc price FILE --threads N FLAGS`. Throws if it cannot run.
ProcessRun price_file(const std::filesystem::path& file, int threads, int runs,
                      const std::vector<std::string>& flags = {});

class TemporaryFile {
 public:
  explicit TemporaryFile(const std::string& name);
  ~TemporaryFile();
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// A CSV book of one-year Asians under GBM, whose strikes and volatilities differ.
struct AsianBook : TemporaryFile {
  AsianBook(int trades, int fixings);
};

std::string cpu_name();

}  // namespace tightmc::bench
