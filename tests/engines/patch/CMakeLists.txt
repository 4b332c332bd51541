# A project like Axmol's: a precompiled header, and an extension between the game and the engine.
cmake_minimum_required(VERSION 3.18)
project(Patched CXX)
set(CMAKE_UNITY_BUILD ON)

add_library(axmol cocos/base/CCRef.cpp cocos/base/CCAutoreleasePool.cpp cocos/base/ccCArray.cpp)
target_include_directories(axmol PUBLIC cocos)
target_precompile_headers(axmol PRIVATE cocos/cocos2d.h)

file(WRITE "${CMAKE_BINARY_DIR}/spine.cpp" "")
add_library(spine "${CMAKE_BINARY_DIR}/spine.cpp")
target_link_libraries(spine PUBLIC axmol)
add_library(ax::spine ALIAS spine)
add_library(extensions INTERFACE)
target_link_libraries(extensions INTERFACE $<BUILD_INTERFACE:ax::spine>)

file(WRITE "${CMAKE_BINARY_DIR}/png.cpp" "")
add_library(png "${CMAKE_BINARY_DIR}/png.cpp")
target_link_libraries(axmol PRIVATE png)

add_executable(game game.cpp)
target_link_libraries(game extensions)
target_precompile_headers(game PRIVATE cocos/cocos2d.h)

include(poolproof/poolproof.cmake)
poolproof_record(game ${OPTIONS})
