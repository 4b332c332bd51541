# A game and its engine, with LTO on. RECORDER is the folder that `poolproof recorder` wrote, and
# GAME names the source.
cmake_minimum_required(VERSION 3.10)
project(Cases CXX)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)

add_library(cocos2d ref.cpp pool.cpp)
target_include_directories(cocos2d PUBLIC .)
add_executable(game ${GAME}.cpp)
target_link_libraries(game cocos2d ${CMAKE_DL_LIBS})

include("${RECORDER}/poolproof.cmake")
poolproof_record(game ${OPTIONS})
