# Defines geppasses::geppasses, which loads the plugin in the compiler and, under LTO, in lld.
# GEPPASSES_OPTIONS is a list of -geppasses-... options for both.

foreach(_language C CXX)
  set(_compiler "${CMAKE_${_language}_COMPILER_ID} ${CMAKE_${_language}_COMPILER_VERSION}")
  if(CMAKE_${_language}_COMPILER_LOADED AND NOT _compiler MATCHES "^Clang 22\\.")
    set(geppasses_FOUND FALSE)
    string(CONCAT geppasses_NOT_FOUND_MESSAGE
      "geppasses needs Clang 22, but the ${_language} compiler is ${_compiler} "
      "(${CMAKE_${_language}_COMPILER}). Set CMAKE_${_language}_COMPILER.")
    return()
  endif()
endforeach()

function(_geppasses_add_target plugin)
  # A link uses LTO if its target asks for it, or if any of its flags does.
  get_cmake_property(flags VARIABLES)
  list(FILTER flags INCLUDE REGEX "^CMAKE_(C|CXX|EXE_LINKER|SHARED_LINKER)_FLAGS(_[A-Z]+)?$")
  set(signs
    "$<BOOL:$<TARGET_PROPERTY:INTERPROCEDURAL_OPTIMIZATION>>"
    "$<BOOL:$<TARGET_PROPERTY:INTERPROCEDURAL_OPTIMIZATION_$<UPPER_CASE:$<CONFIG>>>>"
    "$<BOOL:$<FILTER:$<TARGET_PROPERTY:COMPILE_OPTIONS>,INCLUDE,-flto>>")
  foreach(name IN LISTS flags)
    if("${${name}}" MATCHES "-flto")
      string(REGEX REPLACE ".*_FLAGS_?" "" configuration "${name}")
      list(APPEND signs "$<OR:$<STREQUAL:${configuration},>,$<CONFIG:${configuration}>>")
    endif()
  endforeach()
  list(JOIN signs "," signs)

  set(compile "-fpass-plugin=${plugin}")
  # -load registers the options, and puts the plugin's name in the key of ThinLTO's cache.
  set(link -fuse-ld=lld "LINKER:--load-pass-plugin=${plugin}" "LINKER:-mllvm=-load=${plugin}")
  foreach(option IN LISTS GEPPASSES_OPTIONS)
    list(APPEND compile "-mllvm=${option}")
    list(APPEND link "SHELL:-Xlinker \"-mllvm=${option}\"")
  endforeach()

  add_library(geppasses::geppasses INTERFACE IMPORTED)
  set_target_properties(geppasses::geppasses PROPERTIES
    INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:C,CXX>:${compile}>"
    INTERFACE_LINK_OPTIONS "$<$<OR:${signs}>:${link}>")
endfunction()

get_filename_component(geppasses_PLUGIN "${CMAKE_CURRENT_LIST_DIR}/../../geppasses/@FILE@" ABSOLUTE)
if(NOT TARGET geppasses::geppasses)
  _geppasses_add_target("${geppasses_PLUGIN}")
endif()
