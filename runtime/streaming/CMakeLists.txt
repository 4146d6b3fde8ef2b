add_library(vgeo_streaming INTERFACE)
add_library(vgeo::streaming ALIAS vgeo_streaming)
target_include_directories(vgeo_streaming INTERFACE include)
target_link_libraries(vgeo_streaming INTERFACE vgeo::cut)
