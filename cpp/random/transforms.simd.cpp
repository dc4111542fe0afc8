#include "simd/batch.hpp"
