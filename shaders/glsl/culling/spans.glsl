// Walks the spans of a mesh. A span is a row of chosen groups of one batch, and is drawn by one command
// where there is no quad list.

// What a set of spans needs, in each batch.
struct SpanCounts {
    uvec4 commands;
    uvec4 meshlets;
};

// The including shader defines this. `before` counts all earlier spans.
void visit_span(uint slot, Choice choice, uint batch, uint first_quad, uint quads, SpanCounts before);

// Adds a choice's spans to `counts`. Returns their quads, and the clusters that those would make.
uvec2 walk_spans(uint slot, Choice choice, inout SpanCounts counts, const bool visits) {
    uvec2 sums = uvec2(0);
    uint chosen = chosen_groups(choice), first_quad = 0, span_quads = 0, span_batch = 0;
    [[dont_unroll]] for (uint group = 0; group <= GROUPS && chosen != 0; group++) {
        uint quads = group < GROUPS ? quads_in_group(slot, min(group, GROUPS - 1)) : 1;
        bool is_chosen = (chosen >> group & 1u) != 0;
        // An empty group does not end a span.
        if (span_quads != 0 && quads != 0 && !(is_chosen && batch_of(group) == span_batch)) {
            if (visits) visit_span(slot, choice, span_batch, first_quad - span_quads, span_quads, counts);
            counts.commands += in_batch(span_batch);
            counts.meshlets += in_batch(span_batch) * choice.instances * meshlets_of(span_quads);
            span_quads = 0;
        }
        if (is_chosen && quads != 0) {
            span_batch = batch_of(group);
            span_quads += quads;
            sums += uvec2(quads, (quads + CLUSTER_QUADS - 1) / CLUSTER_QUADS);
        }
        first_quad += quads;
    }
    return sums;
}
