find_package(GTest REQUIRED CONFIG)
find_package(rapidcheck REQUIRED CONFIG)

# One program for each folder of tests, which mirror the library's layers.
file(GLOB_RECURSE all_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
list(TRANSFORM all_tests REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  set(sources ${all_tests})
  list(FILTER sources INCLUDE REGEX "^${folder}/")
  add_executable(${folder}_tests ${sources})
  target_include_directories(${folder}_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(${folder}_tests PRIVATE TIGHTMC_DATA="${PROJECT_SOURCE_DIR}/data")
  target_compile_options(${folder}_tests PRIVATE -O0)
  target_link_libraries(${folder}_tests PRIVATE tightmc GTest::gmock GTest::gtest_main rapidcheck Eigen3::Eigen
                                                fmt::fmt hwy::hwy nlohmann_json::nlohmann_json)
  add_test(NAME ${folder} COMMAND ${folder}_tests --gtest_brief=1)
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
endforeach()

add_test(NAME layers COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake)

target_link_libraries(quantlib_tests PRIVATE tightmc::quantlib)
add_dependencies(cli_tests tightmc_cli)
target_compile_definitions(cli_tests PRIVATE TIGHTMC_PROGRAM="$<TARGET_FILE:tightmc_cli>")
add_subdirectory(cuda/mock)

if(TIGHTMC_BUILD_PYTHON AND TIGHTMC_INSTALL)
  add_test(NAME docs COMMAND Python::Interpreter -m pytest tests/docs WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(docs PROPERTIES ENVIRONMENT
    "TIGHTMC_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_BINARY_DIR}/python;CXX=${CMAKE_CXX_COMPILER}")
endif()
