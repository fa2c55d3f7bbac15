//! CPU zones, messages and the names of rows on Tracy's timeline.

use std::fmt::Display;
use std::sync::Mutex;

use tracy_client::{Client, Span, SpanLocation};

use crate::relay::connection;

/// Times the rest of the enclosing block: `let _zone = zone!("mesh");`.
#[macro_export]
macro_rules! zone {
    ($name:literal) => {
        // Tracy takes the function's name from where this expands, so it must not be in a closure.
        match $crate::tracy::Client::running() {
            Some(client) => $crate::Zone::begin(client, $crate::tracy::span_location!($name)),
            None => $crate::Zone::NONE,
        }
    };
}

/// A value whose drop ends something in Tracy. The end is sent only to the viewer that got the start.
pub(crate) struct Started<T>(Option<(u32, T)>);

impl<T> Started<T> {
    pub(crate) const NONE: Self = Self(None);

    pub(crate) fn new(start: impl FnOnce() -> T) -> Self {
        let viewer = connection();
        Self(Client::is_connected().then(|| (viewer, start())))
    }

    #[inline]
    fn get(&self) -> Option<&T> {
        self.0.as_ref().filter(|(viewer, _)| *viewer == connection()).map(|(_, value)| value)
    }
}

impl<T> Drop for Started<T> {
    #[inline]
    fn drop(&mut self) {
        if self.get().is_none() {
            std::mem::forget(self.0.take());
        }
    }
}

/// An open zone, which ends when it is dropped. Made by [`zone!`].
#[must_use = "a zone ends when it is dropped"]
pub struct Zone(Started<Span>);

impl Zone {
    #[doc(hidden)]
    pub const NONE: Self = Self(Started::NONE);

    #[doc(hidden)]
    pub fn begin(client: Client, location: &'static SpanLocation) -> Self {
        Self(Started::new(|| client.span(location, 0)))
    }

    /// Attaches text to the zone. It is formatted only while a viewer is connected.
    #[inline]
    pub fn tag(&self, text: impl Display) {
        if let Some(span) = self.0.get() {
            span.emit_text(fitted(&text.to_string()));
        }
    }
}

/// As much of `text` as Tracy's protocol can carry.
pub(crate) fn fitted(text: &str) -> &str {
    &text[..text.floor_char_boundary(usize::from(u16::MAX) - 1)]
}

/// Adds a line to Tracy's messages.
pub fn message(text: &str) {
    if let Some(client) = Client::running() {
        client.message(fitted(text), 0);
    }
}

/// Names the calling thread's row on the timeline.
pub fn name_thread(name: &str) {
    if let Some(client) = Client::running() {
        client.set_thread_name(&distinct_row_name(name));
    }
}

/// `name` the first time, and then `name #2` and so on, so that each run of a sweep has its own rows.
pub(crate) fn distinct_row_name(name: &str) -> String {
    static USED: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let Ok(mut used) = USED.lock() else { return name.into() };
    used.push(name.into());
    match used.iter().filter(|other| *other == name).count() {
        1 => name.into(),
        count => format!("{name} #{count}"),
    }
}
