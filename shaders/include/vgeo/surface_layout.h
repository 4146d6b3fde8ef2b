// Where a SurfaceMaterial keeps what, in words. C++ and shaders both include this file, and hosts need not.
#ifndef VGEO_SURFACE_LAYOUT_H
#define VGEO_SURFACE_LAYOUT_H

#define VGEO_SURFACE_USER 0u
#define VGEO_SURFACE_BASE_COLOUR 4u
#define VGEO_SURFACE_EMISSIVE_AND_FLAGS 8u
// Metallic, roughness, the normal map's scale and the occlusion's strength.
#define VGEO_SURFACE_FACTORS 12u
#define VGEO_SURFACE_CUTOFF 16u
// Each is a row of its UV transform and its index, then the other row and its flags.
#define VGEO_SURFACE_TEXTURES 20u
#define VGEO_SURFACE_TEXTURE_WORDS 8u
#define VGEO_SURFACE_WORDS 68u

#define VGEO_SURFACE_MASKED 1u
#define VGEO_SURFACE_BLENDED 2u
// It, or the material that it stands for, is masked or blended.
#define VGEO_SURFACE_POROUS 4u

#define VGEO_TEXTURE_UV_SET 0xffu
#define VGEO_TEXTURE_HAS_ALPHA 0x100u
#define VGEO_TEXTURE_LACKS_BLUE 0x200u
#define VGEO_TEXTURE_SIGNED 0x400u

// In the order of kTextureSlots.
#define VGEO_SLOT_BASE_COLOUR 0u
#define VGEO_SLOT_METALLIC_ROUGHNESS 1u
#define VGEO_SLOT_NORMAL 2u
#define VGEO_SLOT_OCCLUSION 3u
#define VGEO_SLOT_EMISSIVE 4u
#define VGEO_SLOT_OPACITY 5u

#endif
