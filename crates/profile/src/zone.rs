//! What CPU threads put on the timeline.

use std::fmt::Display;
use std::sync::Mutex;

use tracy_client::{Client, FrameName, PlotName, Span};

/// Times the rest of the enclosing block: `let _zone = zone!("mesh");`.
#[macro_export]
macro_rules! zone {
    ($name:literal) => {
        $crate::Zone::new(
            $crate::tracy::Client::running()
                .map(|client| client.span($crate::tracy::span_location!($name), 0)),
        )
    };
}

/// An open zone, which ends when it is dropped. Made by [`zone!`].
#[must_use = "a zone ends when it is dropped"]
pub struct Zone(Option<Span>);

impl Zone {
    #[doc(hidden)]
    #[inline]
    pub fn new(span: Option<Span>) -> Self {
        Self(span)
    }

    /// Attaches text to the zone. It is formatted only while Tracy runs.
    #[inline]
    pub fn tag(&self, text: impl Display) {
        if let Some(span) = &self.0 {
            span.emit_text(&text.to_string());
        }
    }
}

/// Marks the end of a frame.
pub fn frame_mark() {
    if let Some(client) = Client::running() {
        client.frame_mark();
    }
}

/// Frames that Tracy numbers apart from all others. The first mark starts the one that it calls 1.
pub struct FrameSet(Option<FrameName>);

impl FrameSet {
    /// A set called `name`.
    pub fn new(name: &str) -> Self {
        Self(Client::is_running().then(|| FrameName::new_leak(name.to_owned())))
    }

    /// Ends a frame, and starts the next.
    pub fn mark(&self) {
        if let (Some(client), Some(name)) = (Client::running(), self.0) {
            client.secondary_frame_mark(name);
        }
    }
}

/// Adds a line to Tracy's messages.
#[doc(hidden)]
pub fn message(text: &str) {
    if let Some(client) = Client::running() {
        client.message(text, 0);
    }
}

/// Names the calling thread's row on the timeline.
pub fn name_thread(name: &str) {
    if let Some(client) = Client::running() {
        client.set_thread_name(name);
    }
}

/// Adds a point to the plot called `name`.
pub fn plot(name: &'static str, value: f64) {
    // Tracy tells plots apart by the address of their name, so each name is leaked once.
    static NAMES: Mutex<Vec<(&str, PlotName)>> = Mutex::new(Vec::new());
    let Some(client) = Client::running() else { return };
    let Ok(mut names) = NAMES.lock() else { return };
    let known = names.iter().position(|(known, _)| *known == name).unwrap_or_else(|| {
        names.push((name, PlotName::new_leak(name.to_owned())));
        names.len() - 1
    });
    client.plot(names[known].1, value);
}
