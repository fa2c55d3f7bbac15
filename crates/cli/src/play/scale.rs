//! The render scale that `play` chooses when none is given.

use farfield_gpu::DeviceKind;

/// The scale at which a window of `size` draws no more pixels than this kind of device does at ease.
pub(super) fn render_scale(kind: DeviceKind, [width, height]: [u32; 2]) -> f64 {
    let most_pixels = if kind == DeviceKind::Integrated { 1280.0 * 720.0 } else { 2560.0 * 1440.0 };
    let scale = (most_pixels / (f64::from(width) * f64::from(height))).sqrt();
    // A small reduction would soften the picture, and save little.
    if scale > 0.9 { 1.0 } else { ((100.0 * scale).round() / 100.0).max(0.25) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_integrated_gpu_or_a_very_large_window_draws_fewer_pixels() {
        let sizes = [[1280, 720], [1366, 768], [1920, 1080], [3840, 2160], [7680, 4320]];
        let scales = |kind| sizes.map(|size| render_scale(kind, size));
        assert_eq!(scales(DeviceKind::Integrated), [1.0, 1.0, 0.67, 0.33, 0.25]);
        assert_eq!(scales(DeviceKind::Discrete), [1.0, 1.0, 1.0, 0.67, 0.33]);
    }
}
