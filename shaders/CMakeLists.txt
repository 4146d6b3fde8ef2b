include(VgeoShaders.cmake)

# Headers alone: the public includes, and the layout that C++ shares with them.
add_library(vgeo_shaders INTERFACE)
add_library(vgeo::shaders ALIAS vgeo_shaders)
set_target_properties(vgeo_shaders PROPERTIES EXPORT_NAME shaders)
target_include_directories(vgeo_shaders INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
set(VGEO_SHADER_INCLUDE_DIRS ${CMAKE_CURRENT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/formats/include
    CACHE INTERNAL "For the shader compiler of a project that adds this one")
