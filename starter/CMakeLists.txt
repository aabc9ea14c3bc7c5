# Copy this folder, and build it against an installed Faro:
#
#   cmake -B build -DCMAKE_PREFIX_PATH=~/.local && cmake --build build
#
# Or have CMake fetch and build Faro too, with -DFARO_GIT=URL.

cmake_minimum_required(VERSION 4.4)
project(wordcount C CXX)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

if(FARO_GIT)
  include(FetchContent)
  FetchContent_Declare(Faro GIT_REPOSITORY "${FARO_GIT}" GIT_TAG main)
  FetchContent_MakeAvailable(Faro)
else()
  find_package(Faro REQUIRED)
endif()

add_executable(wordcount wordcount.cpp)
target_link_libraries(wordcount PRIVATE Faro::faro)
