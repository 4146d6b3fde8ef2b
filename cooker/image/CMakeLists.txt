find_package(PNG REQUIRED)
find_package(libjpeg-turbo REQUIRED)
find_package(WebP REQUIRED)

vgeo_add_library(image bitmap.cpp blocks.cpp mip_dds.cpp tga.cpp)
target_link_libraries(vgeo_image PUBLIC vgeo_cooker_base PRIVATE PNG::PNG libjpeg-turbo::turbojpeg WebP::webp)
