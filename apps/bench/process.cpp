#include "process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <fstream>
#include <stdexcept>
#include <thread>

namespace tightmc::bench {
namespace {

// What follows the colon on the first line that starts with `key`.
std::string proc_entry(const std::string& file, std::string_view key) {
  std::ifstream stream("/proc/" + file);
  for (std::string line; std::getline(stream, line);) {
    if (line.starts_with(key)) return line.substr(line.find(':') + 2);
  }
  return {};
}

pid_t spawn(std::vector<std::string> words, const std::filesystem::path& output) {
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                   0600);
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), words[0]);
  return child;
}

double seconds_of(const timeval& time) {
  return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
}

}  // namespace

// The peak is read while the child runs, because the one that wait4 reports includes its parent's.
ProcessRun run_process(const std::vector<std::string>& words, const std::filesystem::path& output) {
  const auto start = std::chrono::steady_clock::now();
  const pid_t child = spawn(words, output);
  ProcessRun run;
  std::atomic<bool> running = true;
  std::thread watcher([&] {
    for (; running; std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
      const std::string kilobytes = proc_entry(fmt::format("{}/status", child), "VmHWM");
      if (!kilobytes.empty()) run.megabytes = std::stod(kilobytes) * 1024 / 1e6;
    }
  });
  int status = 0;
  rusage usage{};
  wait4(child, &status, 0, &usage);
  run.cpu_seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
  run.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  running = false;
  watcher.join();
  if (!WIFEXITED(status) || WEXITSTATUS(status) > 1) {
    throw std::runtime_error(fmt::format("{} failed", fmt::join(words, " ")));
  }
  run.all_ok = status == 0;
  return run;
}

ProcessRun price_file(const std::filesystem::path& file, int threads, int runs,
                      const std::vector<std::string>& flags) {
  std::vector<std::string> words{
      TIGHTMC_PROGRAM, "price",         file,   "--threads", std::to_string(threads), "--format",
      "json",          "--allow-exact", "false"};
  words.insert(words.end(), flags.begin(), flags.end());
  std::vector<ProcessRun> all(runs);
  std::ranges::generate(all, [&] { return run_process(words); });
  std::ranges::sort(all, {}, &ProcessRun::seconds);
  return all.at(all.size() / 2);
}

AsianBook::AsianBook(int trades, int fixings) : TemporaryFile(fmt::format("{}-{}.csv", trades, fixings)) {
  std::ofstream file(path());
  file << "id,product,right,strike,expiry,fixings,spot,rate,model,volatility\n";
  for (int trade = 0; trade < trades; ++trade) {
    file << fmt::format("{},asian,{},{},1,{},100,0.05,gbm,{:.2f}\n", trade, trade % 2 == 0 ? "call" : "put",
                        80 + (trade + 20) % 41, fixings, 0.15 + 0.01 * ((trade + 5) % 31));
  }
}

TemporaryFile::TemporaryFile(const std::string& name)
    : path_(std::filesystem::temp_directory_path() / fmt::format("tightmc-bench-{}-{}", getpid(), name)) {}

TemporaryFile::~TemporaryFile() {
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
}

std::string cpu_name() { return proc_entry("cpuinfo", "model name"); }

}  // namespace tightmc::bench
