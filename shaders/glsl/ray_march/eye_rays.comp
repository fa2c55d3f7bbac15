// Finds the nearest face of one class along each ray from the eye. A later dispatch for the same
// layer of the G-buffer looks only in front of the earlier one's hits.

#include "ray_march/march.glsl"
#include "ray_march/hit.glsl"
#include "ray_march/occlusion.glsl"
#include "surfaces/thickness.glsl"

layout(binding = BINDING_SOLID_DEPTH) uniform sampler2D solid_depth;

// Steps out of the rock that the ray starts in, since a face shows only from the front. Buried nodes
// are not in the cut, so a ray stays inside until it meets an empty cell.
void leave_rock() {
    for (bool is_inside = push.is_eye_buried != 0; may_step();) {
        uint entry = locate(CLASS_OPAQUE);
        uvec3 last = last_of_child();
        if (entry != 0) {
            open_leaf(entry, CLASS_OPAQUE);
            is_inside = is_filled(last);
        }
        if (!is_inside) return;
        leave(last);
    }
}

// The face through which the ray entered an opaque cell. If the node's own neighbours would hide it, it
// closes a seam between levels, and is a cap.
bool meets_opaque(inout Hit hit) {
    leave_rock();
    if (!find_cell_in_range()) return false;
    bool is_on_side = ray.axis != 1 && ((ray.axis == 0 ? ray.block.x : ray.block.z) >> leaf.level & LAST_CELL) == 0;
    bool is_cap = brick == BURIED || is_on_side && (brick & BRICK_IS_OPEN) == 0;
    hit.depth = ray.time;
    hit.quad = uvec2(face_shape(facing_entered()) | uint(is_cap) << QUAD_CAP_SHIFT, read_cell(CLASS).material);
    return true;
}

// The first face of a cut-out or glass cell that faces the ray, and has no hole there.
bool meets_pane(inout Hit hit, ivec2 pixel) {
    for (; find_cell_in_range(); leave_cell()) {
        Cell cell = read_cell(CLASS);
        if ((cell.faces >> facing_entered() & 1u) == 0) continue;
        Hit face = Hit(ray.time, leaf.slot, false, 0, uvec2(face_shape(facing_entered()), cell.material));
        if (CLASS == CLASS_CUTOUT && hit_colour(face, pixel).a < 0.5) continue;
        hit.depth = face.depth;
        hit.quad = face.quad;
        return true;
    }
    return false;
}

// The first face of a liquid, from either side. A coarse cell of liquid ends at the true surface. At full
// detail the ray goes on to where it comes out, and the quad gets that thickness in place of its AO.
bool meets_liquid(inout Hit hit) {
    bool has_entered = false;
    while (find_cell_in_range()) {
        Cell cell = read_cell(CLASS);
        ivec3 place = ivec3(leaf_cell());
        int surface_y = frame.materials.at[cell.material].surface_y, top = (world_block().y >> leaf.level) + 1 << leaf.level;
        vec2 times = vec2(ray.time, 0.0);
        uvec2 facings = uvec2(facing_entered(), 0);
        leave_cell();
        times.y = ray.time;
        facings.y = facing_entered() ^ 1u;
        if (surface_y < top) {
            bool falls = ray.mirror.y != 0;
            float crosses = position_of(ivec3(0, surface_y, 0)).y * (falls ? -ray.slowness.y : ray.slowness.y);
            bvec2 is_cut = bvec2(falls && crosses > times.x, !falls && crosses < times.y);
            times = mix(times, vec2(crosses), is_cut);
            facings = mix(facings, uvec2(FACING_UP), is_cut);
        }
        uvec2 shown = uvec2(cell.faces) >> facings & 1u;
        if (times.x > times.y || shown == uvec2(0)) continue;
        if (!has_entered) {
            uint facing = shown.x != 0 ? facings.x : facings.y;
            hit.depth = shown.x != 0 ? times.x : times.y;
            hit.slot = leaf.slot;
            hit.quad = uvec2(pack_cell(uvec3(to_uvw(facing >> 1, place))) | facing << QUAD_FACING_SHIFT, cell.material);
            if (leaf.level > 0 || shown.x == 0) return true;
            has_entered = true;
        }
        if (shown.y != 0) {
            hit.quad.y |= uint(round(255.0 * pack_thickness(length(ray.direction) * (times.y - hit.depth)))) << QUAD_AO_SHIFT;
            return true;
        }
    }
    return has_entered;
}

void main() {
    const bool IS_SOLID = CLASS == CLASS_OPAQUE || CLASS == CLASS_CUTOUT;
    ivec2 pixel = own_pixel();
    uint steps = 0;
    bool is_exhausted = false;
    if (all(lessThan(pixel, frame.size))) {
        Hit hit = Hit(MISSED, 0, false, 0, uvec2(0));
        if (push.is_first == 0) hit = unpack_hit(push.hits.at[pixel_index(pixel)]);
        float end = IS_SOLID ? hit.depth : min(hit.depth, frame.near_blocks / max(texelFetch(solid_depth, pixel, 0).r, 1e-30));
        start_ray(vec3(0.0), ray_through(pixel), end, fade_threshold(uvec2(pixel)));
        start_cursor();

        Hit found = hit;
        bool is_met = CLASS == CLASS_OPAQUE ? meets_opaque(found) : CLASS == CLASS_LIQUID ? meets_liquid(found) : meets_pane(found, pixel);
        steps = ray.steps;
        is_exhausted = !is_met && is_unfinished();
        if (is_exhausted) hit = Hit(ray.time, 0, false, hit.steps, uvec2(EXHAUSTED));
        if (is_met && found.depth < end) {
            hit = Hit(found.depth, CLASS == CLASS_LIQUID ? found.slot : leaf.slot, CLASS == CLASS_CUTOUT, hit.steps, found.quad);
            if (IS_SOLID && (hit.quad.x >> QUAD_CAP_SHIFT & 1u) == 0) hit.quad = with_occlusion(hit.quad);
        }
        hit.steps += steps;
        push.hits.at[pixel_index(pixel)] = pack_hit(hit);
    }
    count_ray(steps, is_exhausted);
}
