# Defines tightmc::ublas_for_cxx20, in the build and in the installed package alike. The drop-in moves a program to
# C++20, under which Boost 1.74's uBLAS, and so <ql/quantlib.hpp>, does not compile: one header calls members that
# std::allocator has lost. The target puts a copy first on the include path, with the functions that replaced them.
if(TARGET tightmc::ublas_for_cxx20)
  return()
endif()
add_library(tightmc::ublas_for_cxx20 INTERFACE IMPORTED)
get_target_property(tightmc_boost Boost::headers INTERFACE_INCLUDE_DIRECTORIES)
find_file(TIGHTMC_UBLAS_STORAGE boost/numeric/ublas/storage.hpp PATHS ${tightmc_boost} NO_DEFAULT_PATH)
mark_as_advanced(TIGHTMC_UBLAS_STORAGE)
if(TIGHTMC_UBLAS_STORAGE)
  file(READ ${TIGHTMC_UBLAS_STORAGE} tightmc_original)
  string(REGEX REPLACE "alloc_\\.(construct|destroy)" "std::\\1_at" tightmc_mended "${tightmc_original}")
  if(NOT tightmc_mended STREQUAL tightmc_original)
    set(tightmc_copies ${CMAKE_BINARY_DIR}/tightmc-ublas)
    file(CONFIGURE OUTPUT ${tightmc_copies}/boost/numeric/ublas/storage.hpp
         CONTENT "#include <memory>\n@tightmc_mended@" @ONLY)
    target_include_directories(tightmc::ublas_for_cxx20 INTERFACE ${tightmc_copies})
  endif()
endif()
