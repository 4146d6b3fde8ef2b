configure_file(vgcook_farm.py ${PROJECT_BINARY_DIR}/bin/vgcook-farm COPYONLY)
