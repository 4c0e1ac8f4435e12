cmake_minimum_required(VERSION 3.22)
project(tightmc VERSION 0.2.0 LANGUAGES C CXX
        DESCRIPTION "Monte Carlo option pricing with the tightest true error bar per second")

include(CMakeDependentOption)
cmake_dependent_option(TIGHTMC_INSTALL "Install and package the program and the libraries" ON
                       "PROJECT_IS_TOP_LEVEL;NOT SKBUILD" OFF)
option(TIGHTMC_BUILD_TESTS "Build the tests and the examples" ${PROJECT_IS_TOP_LEVEL})
option(TIGHTMC_BUILD_PYTHON "Build the Python package, which needs pybind11" OFF)
option(TIGHTMC_BUILD_FUZZERS "Build the fuzzers of the readers, which need clang" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
# Results repeat across CPUs only if the compiler fuses no multiply and add of its own accord.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off -fno-math-errno
                    -fno-semantic-interposition)
# A project that names no build type still gets a fast library, and one that fetches it a quick build.
add_compile_options("$<$<CONFIG:>:-O2;-DNDEBUG>")
if(NOT PROJECT_IS_TOP_LEVEL)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

if(TIGHTMC_BUILD_FUZZERS)
  add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
  add_subdirectory(tests/fuzz)
endif()

include(lib/cmake/dependencies.cmake)
if(TIGHTMC_BUILD_PYTHON)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
endif()
enable_testing()
add_subdirectory(lib)
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(apps)
endif()
if(TIGHTMC_BUILD_TESTS)
  add_subdirectory(tests)
endif()
if(TIGHTMC_INSTALL)
  include(lib/cmake/install.cmake)
endif()
