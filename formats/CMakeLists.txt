add_library(vgeo_formats INTERFACE)
add_library(vgeo::formats ALIAS vgeo_formats)
target_include_directories(vgeo_formats INTERFACE include)
