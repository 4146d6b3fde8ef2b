# vgeo_cook(<target> MODELS <file>...
#           [ALL] [BASE_DIR <folder>] [OUTPUT_DIR <folder>] [OUTPUTS_VARIABLE <variable>] [OPTIONS <argument>...])
#
# Adds a target that cooks each model with a command of its own, again whenever the model, a file that it refers to,
# a vgcook.toml, the options or vgcook has changed.
#
#   ALL               Build it by default.
#   BASE_DIR          The folder that the outputs mirror. Default: the current source folder.
#   OUTPUT_DIR        Default: <target> in the current binary folder.
#   OUTPUTS_VARIABLE  Receives the paths of the .vgeo files.
#   OPTIONS           For vgcook, which runs in the current source folder.
#
# It runs VGEO_VGCOOK if that is set, which a cross build needs. Else the target vgeo::vgcook or vgcook, or the
# program on the path.
include_guard(GLOBAL)
cmake_policy(VERSION 3.28)

function(_vgeo_find_vgcook result)
  if(NOT VGEO_VGCOOK)
    foreach(target vgeo::vgcook vgcook)
      if(TARGET ${target})
        set(${result} ${target} PARENT_SCOPE)
        return()
      endif()
    endforeach()
    find_program(VGEO_VGCOOK vgcook REQUIRED DOC "The vgcook that vgeo_cook() runs")
  endif()
  set(${result} "${VGEO_VGCOOK}" PARENT_SCOPE)
endfunction()

# A depfile lists the vgcook.toml files that were read. This notices those that are added later.
function(_vgeo_list_configs result folder base)
  set(configs)
  while(TRUE)
    string(REGEX REPLACE "([[*?])" "[\\1]" literal "${folder}")
    file(GLOB config CONFIGURE_DEPENDS "${literal}/vgcook.toml")
    list(APPEND configs ${config})
    cmake_path(GET folder PARENT_PATH parent)
    cmake_path(IS_PREFIX base "${parent}" inside_base)
    cmake_path(IS_PREFIX CMAKE_SOURCE_DIR "${parent}" inside_project)
    if(parent STREQUAL folder OR NOT (inside_base OR inside_project))
      break()
    endif()
    set(folder "${parent}")
  endwhile()
  set(${result} "${configs}" PARENT_SCOPE)
endfunction()

function(vgeo_cook target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "ALL" "BASE_DIR;OUTPUT_DIR;OUTPUTS_VARIABLE" "MODELS;OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "vgeo_cook(${target}): unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT DEFINED arg_OUTPUT_DIR)
    set(arg_OUTPUT_DIR ${target})
  endif()
  get_filename_component(base "${arg_BASE_DIR}" ABSOLUTE)
  get_filename_component(output_dir "${arg_OUTPUT_DIR}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  _vgeo_find_vgcook(vgcook)

  set(outputs)
  foreach(model IN LISTS arg_MODELS)
    get_filename_component(model "${model}" ABSOLUTE)
    cmake_path(IS_PREFIX base "${model}" inside)
    if(NOT inside)
      message(FATAL_ERROR "vgeo_cook(${target}): ${model} is not inside BASE_DIR, ${base}")
    endif()
    cmake_path(RELATIVE_PATH model BASE_DIRECTORY "${base}" OUTPUT_VARIABLE relative)
    cmake_path(REPLACE_EXTENSION relative LAST_ONLY .vgeo OUTPUT_VARIABLE cooked)
    set(output "${output_dir}/${cooked}")
    if(output IN_LIST outputs)
      message(FATAL_ERROR "vgeo_cook(${target}): two models would be cooked to ${output}")
    endif()
    list(APPEND outputs "${output}")

    cmake_path(GET model PARENT_PATH folder)
    _vgeo_list_configs(configs "${folder}" "${base}")
    string(MD5 name "${cooked}")
    set(depfile "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.vgcook/${name}.d")
    # Make doesn't notice that a command or its list of inputs has changed, so both go into a file that it watches.
    set(recipe "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.vgcook/${name}.txt")
    string(MD5 digest "${arg_OPTIONS};${configs}")
    file(CONFIGURE OUTPUT "${recipe}" CONTENT "${digest}")
    add_custom_command(
      OUTPUT "${output}"
      COMMAND "${vgcook}" "${model}" -o "${output}" --output-root "${output_dir}" --depfile "${depfile}" ${arg_OPTIONS}
      DEPENDS "${model}" "${vgcook}" "${recipe}"
      DEPFILE "${depfile}"
      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
      COMMENT "Cooking ${relative}"
      VERBATIM)
  endforeach()

  set(all)
  if(arg_ALL)
    set(all ALL)
  endif()
  add_custom_target(${target} ${all} DEPENDS ${outputs})
  if(DEFINED arg_OUTPUTS_VARIABLE)
    set(${arg_OUTPUTS_VARIABLE} "${outputs}" PARENT_SCOPE)
  endif()
endfunction()
