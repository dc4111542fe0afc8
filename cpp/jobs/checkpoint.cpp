#include "jobs/checkpoint.hpp"

#include <chrono>
#include <utility>

namespace randcore::jobs {
namespace {

using Clock = std::chrono::steady_clock;
constexpr auto kInterval = std::chrono::milliseconds(50);

Listener current_listener = nullptr;

}  // namespace

void checkpoint(std::uint64_t done) {
  thread_local Clock::time_point last_report;
  thread_local std::uint64_t unreported = 0;
  unreported += done;
  const auto now = Clock::now();
  if (now - last_report < kInterval || current_listener == nullptr) return;
  last_report = now;
  current_listener(std::exchange(unreported, 0));
}

void set_listener(Listener listener) { current_listener = listener; }

}  // namespace randcore::jobs
