// Finds the pixels whose TAA history the edits since the previous frame may have invalidated.

// Whether the points `from` + t `along`, for t from 0 to `end`, pass through the box of any edit.
// This is a stackless traversal of the BVH: a miss skips to the end of the node's subtree.
bool meets_edit(vec3 from, vec3 along, float end) {
    vec3 per_step = 1.0 / mix(along, vec3(1e-12), equal(along, vec3(0.0)));
    for (uint n = 0, nodes = frame.edit_tree.at[0].end; n < nodes;) {
        vec3 low = (frame.edit_tree.at[n].low - from) * per_step;
        vec3 high = (frame.edit_tree.at[n].high - from) * per_step;
        vec3 enter = min(low, high), leave = max(low, high);
        bool is_hit = max(max(enter.x, enter.y), max(enter.z, 0.0)) <= min(min(leave.x, leave.y), min(leave.z, end));
        uint subtree_end = frame.edit_tree.at[n].end;
        if (is_hit && subtree_end == n + 1) return true;
        n = is_hit ? n + 1 : subtree_end;
    }
    return false;
}

// Whether an edit lies between the eye and the surface at `depth` along `ray`, or may shade that surface.
bool is_edited(vec3 ray, float depth) {
    if (!has_flag(FLAG_EDITS)) return false;
    if (meets_edit(vec3(0.0), ray, depth)) return true;
    bool receives_shadows = length(ray) * depth < frame.shadow_blocks;
    return receives_shadows && meets_edit(ray * depth, frame.sun, 1e30);
}
