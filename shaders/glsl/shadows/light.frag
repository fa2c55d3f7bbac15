// The lighting pass, with shadows from the cascaded shadow maps.

#include "lighting/light.glsl"
#include "shadows/cascades.glsl"
#include "shadows/shadow.glsl"
