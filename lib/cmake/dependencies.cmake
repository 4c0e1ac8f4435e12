find_package(Boost 1.74 REQUIRED CONFIG)
find_package(Eigen3 REQUIRED CONFIG)
find_package(fmt REQUIRED CONFIG)
find_package(hwy REQUIRED CONFIG)
find_package(nlohmann_json REQUIRED CONFIG)
find_package(TBB REQUIRED CONFIG)
include(${CMAKE_CURRENT_LIST_DIR}/quantlib.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/ublas.cmake)
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  add_compile_definitions(FMT_DEPRECATED_HEAVY_CORE) # Keeps fmt::format in <fmt/core.h>, as earlier versions do.
endif()

# conda-forge lacks the rest, so they come from their authors where the system has none.
include(FetchContent)

find_path(PEGTL_INCLUDE_DIR tao/pegtl.hpp PATHS /usr/include)
if(NOT PEGTL_INCLUDE_DIR)
  FetchContent_Declare(pegtl GIT_REPOSITORY https://github.com/taocpp/PEGTL.git GIT_TAG 3.2.7 GIT_SHALLOW ON
                             SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(pegtl)
  set(PEGTL_INCLUDE_DIR ${pegtl_SOURCE_DIR}/include)
endif()

find_library(CSV_LIBRARY csv)
# Under conda, a shared library of the system's would put its neighbours on the run path.
find_library(CSV_LIBRARY libcsv.a PATHS /usr/lib/${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)
if(NOT CSV_LIBRARY)
  FetchContent_Declare(libcsv GIT_REPOSITORY https://github.com/rgamble/libcsv.git
                              GIT_TAG 4a36cb018ec4f74692db9339c44bfcf1a71840ec SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(libcsv)
  add_library(tightmc_csv INTERFACE IMPORTED)
  target_sources(tightmc_csv INTERFACE ${libcsv_SOURCE_DIR}/libcsv.c)
  target_include_directories(tightmc_csv INTERFACE ${libcsv_SOURCE_DIR})
  set(CSV_LIBRARY $<BUILD_INTERFACE:tightmc_csv>)
endif()
