cmake_minimum_required(VERSION 3.21)
project(randcore LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Link-time optimisation could move vector instructions into code that every CPU runs.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

# xsimd is the copy in pythran, a declared build requirement, unless XSIMD_INCLUDE_DIR names another.
# The system's folders are never searched.
if(NOT XSIMD_INCLUDE_DIR)
  execute_process(
    COMMAND "${Python_EXECUTABLE}" -c
            "import importlib.util as u; print(u.find_spec('pythran').submodule_search_locations[0])"
    OUTPUT_VARIABLE XSIMD_INCLUDE_DIR OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
set(xsimd_config "${XSIMD_INCLUDE_DIR}/xsimd/config/xsimd_config.hpp")
if(NOT EXISTS "${xsimd_config}")
  message(FATAL_ERROR "xsimd was not found: install pythran, or set XSIMD_INCLUDE_DIR")
endif()
# Old versions use AVX-512 without asking whether the operating system saves its registers.
file(STRINGS "${xsimd_config}" xsimd_major REGEX "^#define XSIMD_VERSION_MAJOR")
string(REGEX MATCH "[0-9]+" xsimd_major "${xsimd_major}")
if(NOT xsimd_major GREATER_EQUAL 14)
  message(FATAL_ERROR "${XSIMD_INCLUDE_DIR} has xsimd ${xsimd_major}, but 14 or later is needed")
endif()

include_directories(cpp)
include_directories(SYSTEM "${XSIMD_INCLUDE_DIR}")

# A seed gives the same bits everywhere only if the compiler never fuses a*b+c by itself.
if(MSVC)
  add_compile_options(/W3 /fp:precise /utf-8 /bigobj)
  set(avx2_flags /arch:AVX2)
  set(avx512_flags /arch:AVX512)
else()
  add_compile_options(-Wall -Wextra -Wshadow -ffp-contract=off -fno-math-errno
                      -fno-trapping-math)
  set(avx2_flags -mavx2 -mfma -mbmi -mbmi2 -mpopcnt)
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512cd -mavx512dq -mavx512bw -mavx512vl)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12's own AVX-512 header sets off these warnings.
    list(APPEND avx512_flags -Wno-uninitialized -Wno-maybe-uninitialized)
  endif()
endif()

file(GLOB_RECURSE common_sources CONFIGURE_DEPENDS cpp/*.cpp)
file(GLOB_RECURSE vector_sources CONFIGURE_DEPENDS cpp/*.simd.cpp)
file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
list(REMOVE_ITEM common_sources ${vector_sources} ${binding_sources})

# Most of a small file's compile time goes on pybind11, xsimd and the standard library. So the
# bindings are compiled as one file, and the kernels share precompiled headers.
option(RANDCORE_INCREMENTAL "Compile each binding by itself, which makes rebuilds quicker" OFF)
pybind11_add_module(_core NO_EXTRAS ${binding_sources})
if(RANDCORE_INCREMENTAL)
  target_precompile_headers(_core PRIVATE <pybind11/numpy.h> <pybind11/pybind11.h>)
else()
  set_target_properties(_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()
target_compile_options(_core PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>
                                     $<$<AND:$<CONFIG:Release>,$<NOT:$<BOOL:${MSVC}>>>:-O2>)
install(TARGETS _core LIBRARY DESTINATION randcore)

function(add_kernels name)
  add_library(${name} OBJECT ${ARGN})
  target_precompile_headers(${name} PRIVATE <algorithm> <array> <cmath> <numeric> <span> <vector>)
  target_link_libraries(_core PRIVATE "$<FILTER:$<TARGET_OBJECTS:${name}>,EXCLUDE,[.][gp]ch$>")
  add_dependencies(_core ${name})
endfunction()

add_kernels(common ${common_sources})

include(CheckCXXSourceCompiles)
check_cxx_source_compiles("
  #if !defined(__x86_64__) && !defined(_M_X64)
  #error
  #endif
  int main() {}" RANDCORE_X86)
set(instruction_sets baseline)
if(RANDCORE_X86)
  list(APPEND instruction_sets avx2 avx512)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # On Arm, GCC would remark on the calling convention of every pair that a function returns.
  target_compile_options(common PRIVATE -Wno-psabi)
  set(baseline_flags -Wno-psabi)
endif()

# Each *.simd.cpp is compiled once for each instruction set. The linker keeps the first copy of an
# inline function that it meets, so the sets are linked after the common code, narrowest first.
foreach(set IN LISTS instruction_sets)
  add_kernels(${set} ${vector_sources})
  target_precompile_headers(${set} PRIVATE <xsimd/xsimd.hpp>)
  string(TOUPPER ${set} name)
  target_compile_definitions(${set} PRIVATE RANDCORE_TARGET_${name})
  target_compile_options(${set} PRIVATE ${${set}_flags})
endforeach()
