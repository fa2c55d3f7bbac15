//! An axis of a chart: its range, its ticks, and where a value falls on it.

use super::thousands;

pub(super) struct Axis {
    pub(super) title: String,
    pub(super) ticks: Vec<(f64, String)>,
    pub(super) is_logarithmic: bool,
    range: [f64; 2],
}

impl Axis {
    /// A linear axis from zero to the first round number at or above every value.
    pub(super) fn linear(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let most = Some(extent(values)[1]).filter(|most| *most > 0.0).unwrap_or(1.0);
        let decade = 10_f64.powf((most / 5.0).log10().floor());
        let step = [1.0, 2.0, 5.0, 10.0].into_iter().find(|n| n * decade * 6.0 >= most);
        let step = step.unwrap_or(10.0) * decade;
        let steps = (most / step - 1e-9).ceil();
        let ticks = (0..=steps as u32).map(|n| tick(f64::from(n) * step)).collect();
        Self { title: title.into(), ticks, is_logarithmic: false, range: [0.0, steps * step] }
    }

    /// A logarithmic axis if the values span more than a factor of 20, and otherwise a linear one.
    pub(super) fn fitting(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let [least, most] = extent(values);
        if least <= 0.0 || most <= 20.0 * least {
            return Self::linear(title, [most]);
        }
        let steps: &[f64] = if most > 1e3 * least { &[1.0] } else { &[1.0, 2.0, 5.0] };
        let decades = least.log10().floor() as i32..=most.log10().ceil() as i32;
        let round = decades.flat_map(|n| steps.iter().map(move |step| step * 10_f64.powi(n)));
        let low = round.clone().filter(|value| *value <= least).fold(0.0, f64::max);
        let high = round.clone().filter(|value| *value >= most).fold(f64::MAX, f64::min);
        let ticks = round.filter(|value| (low..=high).contains(value)).map(tick).collect();
        Self {
            title: format!("{title}, log scale"),
            ticks,
            is_logarithmic: true,
            range: [low, high],
        }
    }

    /// An axis with a tick at each value, and a margin at both ends.
    pub(super) fn at(title: &str, values: &[f64]) -> Self {
        let [least, most] = extent(values.iter().copied());
        let is_logarithmic = least > 0.0 && most >= 8.0 * least;
        let margin = if is_logarithmic { (most / least).powf(0.08) } else { 0.08 * (most - least) };
        Self {
            title: format!("{title}{}", if is_logarithmic { ", log scale" } else { "" }),
            ticks: values.iter().copied().map(tick).collect(),
            is_logarithmic,
            range: match is_logarithmic {
                true => [least / margin, most * margin],
                false => [least - margin.max(1e-9), most + margin.max(1e-9)],
            },
        }
    }

    /// A categorical axis, with the names at 0, 1, 2 and so on.
    pub(super) fn named(title: &str, names: &[&str]) -> Self {
        let ticks = (0..).zip(names).map(|(n, name)| (f64::from(n), name.to_string())).collect();
        let range = [-0.5, names.len() as f64 - 0.5];
        Self { title: title.into(), ticks, is_logarithmic: false, range }
    }

    /// The position of `value` along the axis, from 0 to 1.
    pub(super) fn place(&self, value: f64) -> f64 {
        let scale = |value: f64| if self.is_logarithmic { value.ln() } else { value };
        let [low, high] = self.range.map(scale);
        (scale(value) - low) / (high - low)
    }
}

fn extent(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let widen = |[least, most]: [f64; 2], value: f64| [least.min(value), most.max(value)];
    values.into_iter().filter(|value| value.is_finite()).fold([f64::MAX, f64::MIN], widen)
}

fn tick(value: f64) -> (f64, String) {
    let short = (value * 1e9).round() / 1e9;
    (value, if value >= 1e3 { thousands(value) } else { short.to_string() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: &Axis) -> String {
        Vec::from_iter(axis.ticks.iter().map(|(_, label)| &**label)).join(" ")
    }

    #[test]
    fn axes_hold_their_values_between_round_ticks() {
        let linear = Axis::fitting("", [0.21, 0.53]);
        assert_eq!(labels(&linear), "0 0.1 0.2 0.3 0.4 0.5 0.6");
        assert!((linear.place(0.3) - 0.5).abs() < 1e-9);
        let wide = Axis::fitting("", [12.0, 900.0]);
        assert_eq!(labels(&wide), "10 20 50 100 200 500 1,000");
        assert!((wide.place(100.0) - 0.5).abs() < 1e-9);
        assert_eq!(Axis::linear("", [0.0]).place(0.0), 0.0);
        assert!((Axis::at("", &[3.0]).place(3.0) - 0.5).abs() < 1e-3);
    }
}
