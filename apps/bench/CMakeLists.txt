find_package(CLI11 REQUIRED CONFIG)
find_path(MKL_INCLUDE_DIR mkl_vsl.h PATH_SUFFIXES mkl)
find_library(MKL_LIBRARY mkl_rt)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "_peer\\.cpp$")
add_executable(tightmc_bench EXCLUDE_FROM_ALL ${sources} drop_in_peer.cpp mkl_peer.cpp quantlib_peer.cpp)
set_target_properties(tightmc_bench PROPERTIES OUTPUT_NAME tightmc-bench UNITY_BUILD ON)
add_dependencies(tightmc_bench tightmc_cli)
target_link_libraries(tightmc_bench PRIVATE tightmc::quantlib CLI11::CLI11 fmt::fmt hwy::hwy
                                            nlohmann_json::nlohmann_json)
target_compile_definitions(tightmc_bench PRIVATE TIGHTMC_DATA="${PROJECT_SOURCE_DIR}/data"
                                                 TIGHTMC_PROGRAM="$<TARGET_FILE:tightmc_cli>")
if(TIGHTMC_BUILD_PYTHON)
  add_dependencies(tightmc_bench tightmc_python)
  target_compile_definitions(tightmc_bench PRIVATE TIGHTMC_PYTHON="${Python_EXECUTABLE}"
    TIGHTMC_PYTHON_PATH="${PROJECT_BINARY_DIR}/python" TIGHTMC_PYTHON_TIMER="${CMAKE_CURRENT_SOURCE_DIR}/interfaces.py")
endif()

# The peers are compiled as their own users would compile them.
target_compile_options(tightmc_bench PRIVATE -O1)
set_source_files_properties(quantlib_peer.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O2)
set_source_files_properties(drop_in_peer.cpp mkl_peer.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(MKL_INCLUDE_DIR AND MKL_LIBRARY)
  set_source_files_properties(mkl_peer.cpp PROPERTIES COMPILE_DEFINITIONS TIGHTMC_HAS_MKL
                              COMPILE_OPTIONS "-O3;-march=native;-idirafter${MKL_INCLUDE_DIR}")
  target_link_libraries(tightmc_bench PRIVATE ${MKL_LIBRARY})
endif()
