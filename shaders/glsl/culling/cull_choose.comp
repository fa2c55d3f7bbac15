// Chooses the groups of each node to draw in this phase, and counts their commands.

#include "culling/cull.glsl"

// Whether any of a box is on the inner side of a plane through the eye.
bool reaches(vec3 inwards, vec3 low, vec3 high) {
    return dot(inwards, mix(low, high, step(0.0, inwards))) >= 0.0;
}

// Whether a box may be in the frustum, after it has been swept any way along `sweep`.
bool in_frustum(vec3 low, vec3 high, vec3 sweep) {
    vec3 right = frame.right / dot(frame.right, frame.right);
    vec3 up = frame.up / dot(frame.up, frame.up);
    vec3 planes[] = { vec3(0.0), right, -right, up, -up };
    for (uint n = 0; n < 5; n++) {
        vec3 inwards = frame.forward + planes[n];
        if (dot(inwards, sweep) <= 0.0 && !reaches(inwards, low, high)) return false;
    }
    return true;
}

uint facing_bits(bvec3 negative, bvec3 positive) {
    uvec3 bits = (uvec3(negative) | uvec3(positive) << 1) << uvec3(0, 2, 4);
    return bits.x | bits.y | bits.z;
}

// The groups in which some quad may face the eye. Liquid is seen from both sides.
uint facing_groups(vec3 low, vec3 high) {
    uint within = facing_bits(greaterThanEqual(high, vec3(0.0)), lessThanEqual(low, vec3(0.0)));
    // A cap lies on the box itself.
    uint beyond = facing_bits(greaterThanEqual(low, vec3(0.0)), lessThanEqual(high, vec3(0.0)));
    return (within * EVERY_LAYER & ~CAP_GROUPS) | beyond << 6 | LIQUID_GROUPS;
}

bool is_occluded(vec3 low, vec3 high) {
    vec2 from = vec2(1.0), to = vec2(-1.0);
    float nearest = 0.0;
    for (uint n = 0; n < 8; n++) {
        vec4 clip = clip_of(mix(low, high, bvec3(n & 1u, n & 2u, n & 4u)));
        if (clip.w <= frame.near_blocks) return false;
        from = min(from, clip.xy / clip.w);
        to = max(to, clip.xy / clip.w);
        nearest = max(nearest, clip.z / clip.w);
    }
    vec2 size = vec2(frame.size);
    uvec2 first = uvec2(clamp((from * 0.5 + 0.5) * size, vec2(0.0), size - 1.0));
    uvec2 last = uvec2(clamp((to * 0.5 + 0.5) * size, vec2(0.0), size - 1.0));

    // The finest level at which the box covers at most about 256 texels.
    uint number = 0;
    uvec2 texels = (last - first) / PYRAMID_STEP + 1;
    for (; number + 1 < PYRAMID_LEVELS && texels.x * texels.y > 256; number++) {
        texels = texels / PYRAMID_STEP + 1;
    }
    PyramidLevel level = pyramid_level(number);
    first /= level.texel_pixels;
    last /= level.texel_pixels;
    for (uint y = first.y; y <= last.y; y++) {
        for (uint x = first.x; x <= last.x; x++) {
            if (push.pyramid.at[pyramid_index(level, uvec2(x, y))] <= nearest) return false;
        }
    }
    return true;
}

bool has_receivers(uint cascade, vec3 low, vec3 high) {
    uvec2 first = receiver_square(low.xy), last = receiver_square(high.xy);
    // So few nodes are this large that drawing them costs less than one long search.
    if ((last.x - first.x + 1) * (last.y - first.y + 1) > 256) return true;
    for (uint y = first.y; y <= last.y; y++) {
        for (uint x = first.x; x <= last.x; x++) {
            if (push.receivers.at[receiver_index(cascade, uvec2(x, y))] >= receiver_depth(high.z)) return true;
        }
    }
    return false;
}

// The groups that face the sun, of a node that can shade something in view in this cascade.
uint casting_groups(uint cascade, vec3 low, vec3 high) {
    // The filter and its offsets read this far beside what is in view.
    float margin = 6.0 * cascade_texel_blocks(cascade);
    vec3 centre = in_cascade(cascade, (low + high) / 2.0);
    vec3 extent = (high - low) / 2.0 * mat3(abs(frame.shadow_x), abs(frame.shadow_y), abs(frame.sun));
    extent = (extent + margin) / frame.cascades[cascade].w;
    // Towards the sun there is no limit: depth is clamped.
    bool inside = all(lessThanEqual(abs(centre.xy), 1.0 + extent.xy)) && centre.z + extent.z >= -1.0;
    if (has_flag(FLAG_FRUSTUM) && !(inside && in_frustum(low - margin, high + margin, -frame.sun))) return 0;
    if (has_flag(FLAG_OCCLUSION) && !has_receivers(cascade, centre - extent, centre + extent)) return 0;
    uint lit = facing_bits(lessThan(frame.sun, vec3(0.0)), greaterThan(frame.sun, vec3(0.0)));
    return (has_flag(FLAG_FACING) ? lit * EVERY_LAYER : ~0u) & OCCLUDING_GROUPS;
}

Choice choose(uint item) {
    uint slot = item >> ITEM_SLOT_SHIFT;
    uint level = push.nodes.at[slot].level;
    uint bounds = push.nodes.at[slot].bounds;
    ivec3 origin = push.nodes.at[slot].origin;
    vec3 low = position_of(origin + ivec3(unpack_cell(bounds) << level));
    vec3 high = position_of(origin + ivec3(unpack_cell(bounds >> 3 * CELL_BITS) + 1 << level));
    // Room for grown quads, and for the rounding of their depths.
    float farthest = length(max(abs(low), abs(high)));
    float margin = farthest * (GROWTH_LIMIT * GROWTH_PIXELS * frame.pixel_size + 1e-4);

    uint listed = ~CAP_GROUPS | (item & 63u) << 6;
    uint in_range = length(max(max(low, -high), 0.0)) <= frame.distance_blocks ? listed : 0;
    uint framed = !has_flag(FLAG_FRUSTUM) || in_frustum(low - margin, high + margin, vec3(0.0)) ? in_range : 0;
    uint facing = has_flag(FLAG_FACING) ? framed & facing_groups(low, high) : framed;

    uint drawn = facing;
    if (push.phase >= PHASE_CASCADE) {
        drawn = in_range & casting_groups(push.phase - PHASE_CASCADE, low, high);
    } else if (push.phase == PHASE_FROZEN) {
        drawn = push.nodes.at[slot].visible != 0 ? facing : 0;
    } else if (push.phase != PHASE_ONLY && facing != 0) {
        uint early = push.nodes.at[slot].visible != 0 ? facing & OCCLUDING_GROUPS : 0;
        drawn = early;
        if (push.phase == PHASE_LATE) {
            bool visible = !is_occluded(low - margin, high + margin);
            push.nodes.at[slot].visible = uint(visible);
            drawn = visible ? facing & ~early : 0;
        }
    }
    bool counts_funnel = push.phase != PHASE_LATE && push.phase < PHASE_CASCADE;
    if (drawn == 0 && !counts_funnel) return Choice(0, 0);

    // Neighbouring groups of one pass share a command. Empty groups part nothing.
    uvec4 funnel = uvec4(0);
    uint quads_drawn = 0, commands = 0, open_pass = ~0u;
    for (uint group = 0; group < GROUPS; group++) {
        uint quads = quads_in_group(slot, group);
        if (quads == 0) continue;
        funnel += quads * (uvec4(listed, in_range, framed, facing) >> group & 1u);
        bool wanted = (drawn >> group & 1u) != 0;
        if (wanted && open_pass != pass_of(group)) commands += 1u << 8 * pass_of(group);
        quads_drawn += wanted ? quads : 0;
        open_pass = wanted ? pass_of(group) : ~0u;
    }
    if (counts_funnel) {
        atomicAdd(push.tally.funnel.quads_listed, funnel.x);
        atomicAdd(push.tally.funnel.quads_in_range, funnel.y);
        atomicAdd(push.tally.funnel.quads_in_frustum, funnel.z);
        atomicAdd(push.tally.funnel.quads_facing, funnel.w);
    }
    if (push.phase >= PHASE_CASCADE) {
        atomicAdd(push.tally.funnel.shadow_quads, quads_drawn);
    } else if (quads_drawn != 0) {
        atomicAdd(push.tally.funnel.quads_drawn, quads_drawn);
        atomicAdd(push.tally.level_quads[level], quads_drawn);
    }
    return Choice(drawn, commands);
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    Choice choice = index < push.item_count ? choose(push.items.at[index]) : Choice(0, 0);
    push.choices.at[index] = choice;
    uvec4 total = running_sum(four_bytes(choice.commands));
    if (gl_LocalInvocationIndex == CULL_GROUP - 1) push.group_totals.at[gl_WorkGroupID.x] = total;
}
