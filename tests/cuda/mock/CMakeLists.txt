# Stands in for NVIDIA's driver and NVRTC, and runs kernels on the host.
add_library(mock_cuda MODULE mock_cuda.cpp)
target_compile_definitions(mock_cuda PRIVATE MOCK_COMPILER="${CMAKE_CXX_COMPILER}"
                                             MOCK_HEADERS="${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_options(mock_cuda PRIVATE -O0)
target_link_libraries(mock_cuda PRIVATE ${CMAKE_DL_LIBS})
# Where the real headers are installed, the compiler holds each of the mock's functions to its declaration.
find_path(CUDA_HEADERS nvrtc.h HINTS $ENV{CUDA_HOME}/include /usr/local/cuda/include)
if(CUDA_HEADERS)
  target_include_directories(mock_cuda SYSTEM PRIVATE ${CUDA_HEADERS})
endif()
add_dependencies(cuda_tests mock_cuda)
target_compile_definitions(cuda_tests PRIVATE MOCK_CUDA="$<TARGET_FILE:mock_cuda>")
# `./dev test` installs NVIDIA's wheel of NVRTC in this environment. There the tests fail without it.
if(EXISTS ${PROJECT_BINARY_DIR}/venv)
  file(GLOB wheel_nvrtc ${PROJECT_BINARY_DIR}/venv/lib/python*/site-packages/nvidia/*/lib/libnvrtc.so.13)
  target_compile_definitions(cuda_tests PRIVATE WHEEL_NVRTC="${wheel_nvrtc}")
endif()
