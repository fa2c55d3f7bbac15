// Fine culling. An invocation culls one cluster, and then its quads one by one. A workgroup adds
// what is left to the quad list in order, and writes a command for it in each solid batch.
//
// A cluster has a bit for each quad that showed in the last frame. The early phase draws those of
// them that cover a sample. The late phase tests all quads against that depth, and draws the rest.

#include "culling/cull.glsl"
#include "culling/box_tests.glsl"
#include "culling/quad_test.glsl"

struct Cluster {
    uint slot;
    uint group;
    uint first_quad;
    uint quads;
    uint word;          // where in the mesh its box is, and then its bits
    uint state;         // of its node, before this phase
};

// The chosen cluster with this number.
Cluster find_cluster(uint number) {
    uint index = 0, totals = (push.item_count + CULL_GROUP - 1) / CULL_GROUP;
    for (uint reach = 1u << findMSB(totals); reach > 0; reach /= 2) {
        if (index + reach < totals && push.group_totals.at[min(index + reach, totals - 1)].x <= number) index += reach;
    }
    number -= push.group_totals.at[index].x;
    index *= CULL_GROUP;
    for (uint reach = CULL_GROUP / 2; reach > 0; reach /= 2) {
        if (push.choices.at[index + reach].first_cluster <= number) index += reach;
    }
    number -= push.choices.at[index].first_cluster;

    uint slot = push.items.at[index] >> ITEM_SLOT_SHIFT, fine = push.choices.at[index].fine_groups;
    uint group = 0, quads = 0, quads_before = 0, clusters_before = 0;
    for (; group < GROUPS; group++) {
        quads = quads_in_group(slot, group);
        uint chosen = clusters_of(group, quads) * (fine >> group & 1u);
        if (number < chosen) break;
        number -= chosen;
        quads_before += quads;
        clusters_before += clusters_of(group, quads);
    }
    uint word = parts_of(push.nodes.at[slot].format).clusters + 2 * (clusters_before + number);
    uint skipped = number * CLUSTER_QUADS;
    return Cluster(slot, group, quads_before + skipped, min(quads - skipped, CLUSTER_QUADS), word, fine >> GROUPS);
}

// The cells of `box` have quads of this facing.
bool may_show(Box box, uint facing, float cell_blocks) {
    uint axis = facing >> 1;
    vec3 low = to_uvw(axis, box.low), high = to_uvw(axis, box.high);
    if ((facing & 1u) == 1) low.z += cell_blocks;
    else high.z -= cell_blocks;
    vec3 far = max(abs(low), abs(high));
    float farthest = length(far), height = max(max(low.z, -high.z), 0.0);
    vec3 margin = vec3(growth(vec3(far.xy, height), farthest), 0.0) + DEPTH_SLACK * farthest;
    box = Box(to_xyz(axis, low - margin), to_xyz(axis, high + margin));
    return (facing_groups(box) >> facing & 1u) != 0 && in_frustum(box) && !is_occluded(box);
}

// The bits of the quads to draw. `tested` counts those that no earlier phase looked at.
uint cull(Cluster cluster, uint level, out uint tested) {
    Words mesh = push.nodes.at[cluster.slot].mesh;
    ivec3 origin = push.nodes.at[cluster.slot].origin;
    uint facing = cluster.group % 6, axis = facing >> 1, all_quads = ~0u >> CLUSTER_QUADS - cluster.quads;
    uint shown = cluster.state == NODE_BY_QUAD ? mesh.at[cluster.word + 1] : 0, candidates = shown;
    bool is_late = push.phase == PHASE_LATE;
    if (is_late) {
        Box box = box_of(origin, level, mesh.at[cluster.word]);
        candidates = may_show(box, facing, float(1u << level)) ? all_quads : 0;
    }
    tested = bitCount(is_late ? candidates & ~shown : candidates);

    Lens lens = lens_of(axis);
    ivec3 start = to_uvw(axis, origin - frame.eye_block);
    vec3 eye_fraction = to_uvw(axis, frame.eye_fraction);
    uint drawn = 0, kept = 0;
    for (; candidates != 0; candidates &= candidates - 1) {
        uint n = findLSB(candidates), shape = shape_of(mesh.at[cluster.first_quad + n]);
        ivec3 low = start + ivec3(unpack_cell(shape) + uvec3(0, 0, facing & 1u) << level);
        ivec3 high = low + ivec3(unpack_cell(shape >> QUAD_WIDTH_SHIFT).xy + 1 << level, 0);
        Verdict verdict = test_quad(lens, vec3(low) - eye_fraction, vec3(high) - eye_fraction, (facing & 1u) == 1, is_late);
        drawn |= uint(verdict.is_drawn) << n;
        kept |= uint(verdict.is_kept) << n;
    }
    if (!is_late) return drawn;
    mesh.at[cluster.word + 1] = kept;
    return cluster.state == NODE_WHOLE ? 0 : drawn & ~shown;
}

shared uint list_start;
shared uint level_quads[LEVELS];

void main() {
    uint lane = gl_LocalInvocationIndex, drawn = 0, level = 0, tested = 0;
    Cluster cluster = Cluster(0, 0, 0, 0, 0, 0);
    if (gl_GlobalInvocationID.x < push.list.head.clusters) {
        cluster = find_cluster(gl_GlobalInvocationID.x);
        level = push.nodes.at[cluster.slot].level;
        drawn = cull(cluster, level, tested);
    }
    if (lane < LEVELS) level_quads[lane] = 0;

    // Opaque quads, cut-out quads, and tests.
    uint quads = bitCount(drawn), batch = batch_of(cluster.group);
    uvec4 end = running_sum(uvec4(quads * (1 - batch), quads * batch, tested, 0)), total = sums[CULL_GROUP - 1];
    if (quads != 0) atomicAdd(level_quads[level], quads);
    if (lane == 0) {
        list_start = atomicAdd(push.list.head.quads, total.x + total.y);
        atomicAdd(push.tally.funnel.quads_tested, total.z);
    }
    barrier();

    if (lane < LEVELS && level_quads[lane] != 0) atomicAdd(push.list.head.level_quads[lane], level_quads[lane]);
    if (list_start + total.x + total.y > push.list_room) return;
    if (lane < 2) {
        uint first = list_start + lane * total.x, command = lane == 0 ? push.first_command.x : push.first_command.y;
        push.commands.at[command + gl_WorkGroupID.x] = DrawCommand(6 * total[lane], 1, 0, 4 * first, LISTED_INSTANCE);
    }
    uint next = list_start + (batch == 0 ? end.x : total.x + end.y) - quads;
    for (; drawn != 0; drawn &= drawn - 1) push.list.at[next++] = uvec2(cluster.slot, cluster.first_quad + findLSB(drawn));
}
