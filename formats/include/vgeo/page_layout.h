// A decoded page, as it lies in a GPU pool. C++, GLSL and HLSL all include this file, so it holds macros alone.
//
// A page is 32-bit words: one header per cluster, in table order, then each cluster's body.
// A body is two words per channel (its descriptor), the triangles, then each channel's values.
// A field of `width` bits number i starts at bit i * width, counted from the lowest bit of its first word.
// Reading the word after a field's first never leaves the page.
#ifndef VGEO_PAGE_LAYOUT_H
#define VGEO_PAGE_LAYOUT_H

// The size of a pool slot, which every decoded page fits.
#define VGEO_PAGE_BYTES 65536u
#define VGEO_MAX_PAGE_CLUSTERS 256u

// A cluster's header.
#define VGEO_CLUSTER_WORDS 12u
#define VGEO_CLUSTER_CULL_SPHERE 0u  // Four floats in mesh space: centre, radius.
#define VGEO_CLUSTER_COUNTS 4u       // Bits 0-7 triangles, 8-15 vertices, 16-23 channels, 24-31 flags.
#define VGEO_CLUSTER_BODY 5u         // Words from this header to the body.
#define VGEO_CLUSTER_MATERIAL 6u     // Into the asset's materials.
#define VGEO_CLUSTER_PRODUCER 7u     // Into the asset's groups, or all ones.
#define VGEO_CLUSTER_GROUP 8u        // Into the asset's groups.
#define VGEO_CLUSTER_INDEX 9u        // Into the asset's clusters.
#define VGEO_CLUSTER_GRID_STEP 10u   // A float: metres per position code.
#define VGEO_CLUSTER_FORMAT \
  11u  // Bits 0-7 normalBits, 8-15 colourBits, 16-19 UV sets, 20-23 colour sets,
       // 24-31 the group's level.

// Flags.
#define VGEO_CLUSTER_HAS_TANGENTS 1u
#define VGEO_CLUSTER_IS_BAKED 2u        // A stand-in: it has the baked channels.
#define VGEO_CLUSTER_IS_LOOSE 4u        // Its producer keeps the loose bound.
#define VGEO_CLUSTER_RGB_IS_DATA 8u     // The RGB of the first colour set doesn't multiply the base colour.
#define VGEO_CLUSTER_ALPHA_IS_DATA 16u  // Nor does its alpha.

// A channel's descriptor. A vertex's code is the minimum plus its field, as a signed 32-bit integer.
#define VGEO_CHANNEL_WORDS 2u
#define VGEO_CHANNEL_MINIMUM 0u
#define VGEO_CHANNEL_PLACE 1u  // Bits 0-7 the width, 0 to 32. Bits 8-31 words from the body to the values.

// A triangle is one field of three 7-bit vertex numbers, the first lowest.
#define VGEO_TRIANGLE_BITS 21u

// Channels, in order. Absent ones take no number.
//   position  3  code * grid step
//   normal    2  octahedral: code / (2^(normalBits - 1) - 1), with the lower half (z < 0) folded outward
//   tangent   3  octahedral like the normal, then 1 if the bitangent's sign is negative, else 0
//   UV        2  per set. |code| < 2^23: code / 2^15. Beyond, the float whose bits are |code| + VGEO_UV_FLOAT_BIAS
//   colour    4  per set: code / (2^colourBits - 1), linear
//   baked     4  RGB: (code / 255)^2, linear. Opacity: code / 255
#define VGEO_CHANNEL_POSITION 0u
#define VGEO_CHANNEL_NORMAL 3u
#define VGEO_CHANNEL_FIRST_OPTIONAL 5u
#define VGEO_MAX_CHANNELS 36u

#define VGEO_UV_STEPS 32768.0
#define VGEO_UV_LINEAR_CODES 0x800000u
#define VGEO_UV_FLOAT_BIAS 0x43000000u

#endif
