// The tables and push constants of the shaders that turn the draw list into indirect commands.

#include "culling/tables.glsl"

PUSH_CONSTANTS(CullPush)

#include "culling/phase.glsl"
