#pragma once

#include <cstddef>
#include <functional>

// Requests that go in step, so that a round of each is in the same launch.
namespace tightmc::cuda {

inline constexpr std::size_t kCohortSize = 256;

/// Calls `work` with each index below `size`, up to kCohortSize at once. Each has a thread, since it waits in
/// the middle, and only `cores` of them run at a time. After an exception no more start, and it is rethrown.
void run_in_cohort(unsigned cores, std::size_t size, const std::function<void(std::size_t)>& work);

/// Waits until all the others in this thread's cohort are waiting too, or done. Outside one it does nothing.
void wait_for_cohort();

/// The piece of work on this thread waits no more.
void leave_cohort();

}  // namespace tightmc::cuda
