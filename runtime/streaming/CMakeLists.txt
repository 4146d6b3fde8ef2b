find_package(Threads REQUIRED)

vgeo_add_library(streaming src/page_cache.cpp src/pool_space.cpp src/streamed_asset.cpp src/streamer.cpp src/workers.cpp)
target_link_libraries(vgeo_streaming PUBLIC vgeo::cut PRIVATE Threads::Threads)
