find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(xxHash REQUIRED)

vgeo_add_library(batch asset_images.cpp batch.cpp cache.cpp cgroups.cpp compressor.cpp config.cpp depfile.cpp
                 fingerprint.cpp job.cpp outputs.cpp plan.cpp record.cpp scheduler.cpp settings.cpp system.cpp watch.cpp)
target_link_libraries(vgeo_batch PUBLIC vgeo_cooker_base
                      PRIVATE vgeo::image vgeo::import vgeo::inspect vgeo::pipeline nlohmann_json::nlohmann_json
                              TBB::tbb Threads::Threads tomlplusplus::tomlplusplus xxHash::headers)
