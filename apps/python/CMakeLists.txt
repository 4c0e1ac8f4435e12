# The interpreter's own pybind11: NumPy 2 needs a newer one than Debian 12 has.
execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir OUTPUT_VARIABLE pybind11_hint
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(pybind11 2.12 REQUIRED CONFIG HINTS ${pybind11_hint})

# build/python holds the whole package, so that it can be imported with no install.
set(package ${PROJECT_BINARY_DIR}/python/tightmc)
file(MAKE_DIRECTORY ${package})
file(GLOB scripts CONFIGURE_DEPENDS tightmc/*.py)
foreach(file IN LISTS scripts ITEMS ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tightmc)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pybind11_add_module(tightmc_python MODULE NO_EXTRAS ${sources})
target_link_libraries(tightmc_python PRIVATE tightmc nlohmann_json::nlohmann_json)
target_compile_options(tightmc_python PRIVATE -O1)
# Hides the library's symbols, which must not meet another module's copy of Eigen, Boost or fmt.
target_link_options(tightmc_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(tightmc_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package}
                                                UNITY_BUILD ON)
add_dependencies(tightmc_python tightmc_cli)

if(TIGHTMC_BUILD_TESTS)
  add_test(NAME python COMMAND Python::Interpreter -m pytest WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(python PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()

if(SKBUILD)
  # The older kind of search path also serves the libraries' own libraries.
  foreach(target IN ITEMS tightmc_python tightmc_cli)
    set_target_properties(${target} PROPERTIES INSTALL_RPATH $ORIGIN/lib INSTALL_RPATH_USE_LINK_PATH OFF)
    target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
  endforeach()
  install(TARGETS tightmc_python tightmc_cli DESTINATION tightmc COMPONENT python)
  install(FILES ${PROJECT_SOURCE_DIR}/data/request.schema.json DESTINATION tightmc COMPONENT python)
  # The wheel carries every shared library that these two load, but for the C and C++ runtimes.
  install(CODE [[
    file(GET_RUNTIME_DEPENDENCIES MODULES $<TARGET_FILE:tightmc_python> EXECUTABLES $<TARGET_FILE:tightmc_cli>
         RESOLVED_DEPENDENCIES_VAR libraries
         PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread|gcc_s|stdc..)[.]so")
    file(MAKE_DIRECTORY ${CMAKE_INSTALL_PREFIX}/tightmc/lib)
    foreach(library IN LISTS libraries)
      cmake_path(GET library FILENAME name)
      file(COPY_FILE ${library} ${CMAKE_INSTALL_PREFIX}/tightmc/lib/${name})
    endforeach()
  ]] COMPONENT python)
endif()
