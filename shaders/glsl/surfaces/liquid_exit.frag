// A fragment of a liquid's back face. Blending keeps the nearest one behind the liquid's surface.

#include "surfaces/surface.glsl"
#include "surfaces/thickness.glsl"

layout(binding = BINDING_LIQUID_DEPTH) uniform sampler2D liquid_depth;
layout(binding = BINDING_LIQUID_SHAPE) uniform usampler2D liquid_shape;

layout(location = 0) out vec4 albedo;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float entry = texelFetch(liquid_depth, pixel, 0).r;
    bool is_coarse = texelFetch(liquid_shape, pixel, 0).r >> 3 != 0;
    if (is_coarse || entry <= gl_FragCoord.z || is_faded_out(uvec2(pixel))) discard;
    albedo = vec4(0.0, 0.0, 0.0, pack_thickness(length(ray_through(pixel)) * (1.0 / gl_FragCoord.w - frame.near_blocks / entry)));
}
