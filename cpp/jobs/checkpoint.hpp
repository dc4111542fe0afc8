// How a long kernel reports progress and learns that it must stop.
//
// The kernel calls checkpoint() every 10 microseconds to 10 milliseconds of work. A call usually
// costs one reading of the clock; about 20 times a second on each thread it also tells the
// listener, which stops the kernel by throwing. Kernels must therefore be safe to unwind at a
// checkpoint.
#pragma once

#include <cstdint>

namespace randcore::jobs {

// `done` is the work finished since the last call, in the units of the job's progress bar.
void checkpoint(std::uint64_t done = 0);

using Listener = void (*)(std::uint64_t done);

// Set once, before any kernel runs.
void set_listener(Listener listener);

}  // namespace randcore::jobs
