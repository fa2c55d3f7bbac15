//! Plots on Tracy's timeline.

use std::sync::Mutex;

use tracy_client::{Client, PlotConfiguration, PlotFormat, PlotName};

/// Adds a point to the plot called `name`. Tracy shows a plot whose name ends in `_bytes` as memory.
pub fn plot(name: &'static str, value: f64) {
    // Tracy tells plots apart by the address of their name, so each name is leaked once.
    static NAMES: Mutex<Vec<(&str, PlotName)>> = Mutex::new(Vec::new());
    let Some(client) = Client::running() else { return };
    let Ok(mut names) = NAMES.lock() else { return };
    let known = names.iter().position(|(known, _)| *known == name).unwrap_or_else(|| {
        let plot = PlotName::new_leak(name.to_owned());
        if name.ends_with("_bytes") {
            client.plot_config(plot, PlotConfiguration::default().format(PlotFormat::Memory));
        }
        names.push((name, plot));
        names.len() - 1
    });
    client.plot(names[known].1, value);
}
