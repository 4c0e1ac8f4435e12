file(GLOB_RECURSE sources CONFIGURE_DEPENDS tightmc/*.cpp)
file(GLOB quantlib_sources CONFIGURE_DEPENDS tightmc/quantlib/*.cpp)
list(REMOVE_ITEM sources ${quantlib_sources})

add_library(tightmc STATIC ${sources})
add_library(tightmc::tightmc ALIAS tightmc)
target_include_directories(tightmc PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_include_directories(tightmc SYSTEM PRIVATE ${PEGTL_INCLUDE_DIR})
target_compile_features(tightmc PUBLIC cxx_std_20)
target_compile_definitions(tightmc PRIVATE TIGHTMC_VERSION="${PROJECT_VERSION}")
# Users of the installed library need those that have code to link, and tightmc-config.cmake finds them.
foreach(headers_only IN ITEMS Boost::headers Eigen3::Eigen nlohmann_json::nlohmann_json)
  target_link_libraries(tightmc PRIVATE $<BUILD_INTERFACE:${headers_only}>)
endforeach()
target_link_libraries(tightmc PRIVATE fmt::fmt hwy::hwy TBB::tbb tightmc::host_quantlib ${CSV_LIBRARY}
                                      ${CMAKE_DL_LIBS})

# A unity build takes a folder at a time. Highway compiles the kernels by including their file again and again.
set_target_properties(tightmc PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME group)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()
set_source_files_properties(tightmc/backend/kernels.cpp PROPERTIES
                            SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
if(TIGHTMC_THREAD_SANITIZER)
  set_source_files_properties(tightmc/backend/threads.cpp PROPERTIES
                              SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -fno-sanitize=thread)
endif()

include(tightmc/reports/assets.cmake)

add_library(tightmc_quantlib STATIC ${quantlib_sources})
add_library(tightmc::quantlib ALIAS tightmc_quantlib)
set_target_properties(tightmc_quantlib PROPERTIES EXPORT_NAME quantlib EXCLUDE_FROM_ALL $<NOT:$<BOOL:${TIGHTMC_INSTALL}>>)
target_link_libraries(tightmc_quantlib INTERFACE tightmc::ublas_for_cxx20
                      PUBLIC tightmc tightmc::host_quantlib Boost::headers)
