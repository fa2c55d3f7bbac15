//! The techniques that `--off` names, and sets of them. `farfield-layout` holds the list, which
//! the shaders read too.

use farfield_options::{NameSet, named};

farfield_layout::techniques!(named);

/// A set of techniques.
pub type Techniques = NameSet<Technique>;
