// One corner of a quad, as the sun sees it in one cascade. Leaves cast as whole blocks.

#include "shared/facing.glsl"
#include "shared/frame.glsl"
#include "shadows/cascades.glsl"
#include "shared/node.glsl"
#include "shared/corner.glsl"

PUSH_CONSTANTS(ShadowPush, Nodes nodes; uint cascade; uint unused;)

void main() {
    Corner corner = pull_corner(push.nodes);
    // A sixteenth of a texel closes the cracks at T-junctions.
    float growth = cascade_texel_blocks(push.cascade) / 16.0;
    vec3 outwards = to_xyz(corner.facing >> 1, vec3(corner.on_quad * 2.0 - 1.0, 0.0));
    vec3 place = in_cascade(push.cascade, corner.position + outwards * growth);
    gl_Position = vec4(place.xy, 0.5 + 0.5 * place.z, 1.0);
}
