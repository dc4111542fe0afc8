#include "segmentation/buffer.hpp"

#include <algorithm>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace randcore::segmentation {
namespace {

constexpr std::align_val_t kAlignment{64};

// Faulting in small pages one by one would take a third of a long search.
void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kHugePage = std::size_t{1} << 21U;
  if (std::align(kHugePage, kHugePage, memory, bytes) != nullptr) {
    madvise(memory, bytes - bytes % kHugePage, MADV_HUGEPAGE);
  }
#endif
}

}  // namespace

void Buffer::Release::operator()(double* memory) const { ::operator delete(memory, kAlignment); }

void Buffer::grow(std::size_t count) {
  // Room that is never touched costs nothing, and spares the next few sizes fresh pages.
  constexpr std::size_t kMostSpare = std::size_t{1} << 27U;
  const std::size_t capacity = count + std::min(3 * count, kMostSpare);
  memory_.reset();
  capacity_ = 0;
  memory_.reset(static_cast<double*>(::operator new(capacity * sizeof(double), kAlignment)));
  capacity_ = capacity;
  prefer_huge_pages(memory_.get(), capacity * sizeof(double));
}

}  // namespace randcore::segmentation
