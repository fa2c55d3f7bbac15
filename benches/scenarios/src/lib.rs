//! The built-in benchmark scenarios, embedded as the TOML that users may copy and change.
#![forbid(unsafe_code)]

/// Each scenario's name and text.
pub const ALL: &[(&str, &str)] = &[
    ("orbit", include_str!("../orbit.toml")),
    ("flight", include_str!("../flight.toml")),
    ("cold-start", include_str!("../cold-start.toml")),
    ("teleport", include_str!("../teleport.toml")),
    ("edit-storm", include_str!("../edit-storm.toml")),
    ("tight-budget", include_str!("../tight-budget.toml")),
    ("worst-case", include_str!("../worst-case.toml")),
    ("vista", include_str!("../vista.toml")),
    ("cruise", include_str!("../cruise.toml")),
    ("turn", include_str!("../turn.toml")),
    ("about-face", include_str!("../about-face.toml")),
];

/// The cases of `farfield bench suite`.
pub const SUITE: &str = include_str!("../suite/suite.toml");
