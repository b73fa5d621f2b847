//! Small charts as inline SVG. The page's style sheet gives them their colours.

use super::comparison::number;

const SIZE: [f64; 2] = [460.0, 200.0];
/// Left, top, right and bottom of the plot.
const PLOT: [f64; 4] = [56.0, 10.0, 444.0, 162.0];
const BINS: usize = 40;
/// A tick's whole time, which is marked where a chart reaches that far.
const TICK_MS: f64 = 50.0;

/// Both axes run from zero.
struct Axes {
    max: [f64; 2],
}

impl Axes {
    fn around(points: impl Iterator<Item = [f64; 2]>) -> Self {
        Self {
            max: points.fold([0.0; 2], |max, [x, y]| [x.max(max[0]), y.max(max[1])]).map(round_up),
        }
    }

    fn place(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [
            PLOT[0] + x / self.max[0] * (PLOT[2] - PLOT[0]),
            PLOT[3] - y / self.max[1] * (PLOT[3] - PLOT[1]),
        ]
    }

    fn line(&self, class: &str, points: impl IntoIterator<Item = [f64; 2]>) -> String {
        let points = points
            .into_iter()
            .map(|point| self.place(point))
            .map(|[x, y]| format!("{x:.1},{y:.1}"));
        format!(r#"<polyline class="{class}" points="{}"/>"#, Vec::from_iter(points).join(" "))
    }

    fn finish(&self, title: &str, across: &str, marks: &str) -> String {
        let grid = (0..=4).map(|step| {
            let [across, up] = self.max.map(|max| max * f64::from(step) / 4.0);
            let [x, y] = self.place([across, up]);
            format!(
                r#"{}<text x="{}" y="{}" text-anchor="end">{}</text><text x="{x}" y="{}" text-anchor="middle">{}</text>"#,
                self.line("grid", [[0.0, up], [self.max[0], up]]),
                PLOT[0] - 6.0, y + 4.0, number(up), PLOT[3] + 15.0, number(across)
            )
        });
        format!(
            r#"<figure><figcaption>{title}</figcaption><svg viewBox="0 0 {} {}" role="img" aria-label="{title}">{}{marks}<text x="{}" y="{}" text-anchor="middle">{across}</text></svg></figure>"#,
            SIZE[0],
            SIZE[1],
            String::from_iter(grid),
            f64::midpoint(PLOT[0], PLOT[2]),
            SIZE[1] - 5.0
        )
    }
}

/// Rounds up to a number whose quarters are round.
fn round_up(value: f64) -> f64 {
    let unit = 10_f64.powf(value.max(1e-3).log10().floor());
    [1.0, 1.2, 2.0, 4.0, 6.0, 8.0, 10.0]
        .map(|step| step * unit)
        .into_iter()
        .find(|&round| round >= value)
        .unwrap_or(value)
}

pub(super) fn timeline(tick_ms: &[f64]) -> String {
    let points = || (0..).zip(tick_ms).map(|(tick, &ms)| [f64::from(tick), ms]);
    let axes = Axes::around(points());
    let limit = (axes.max[1] >= TICK_MS)
        .then(|| axes.line("limit", [[0.0, TICK_MS], [axes.max[0], TICK_MS]]));
    axes.finish(
        "Each tick, ms",
        "tick",
        &(axes.line("data", points()) + &limit.unwrap_or_default()),
    )
}

pub(super) fn histogram(tick_ms: &[f64]) -> String {
    let width = round_up(tick_ms.iter().copied().fold(0.0, f64::max)) / BINS as f64;
    let mut counts = [0.0; BINS];
    for ms in tick_ms.iter() {
        counts[((ms / width) as usize).min(BINS - 1)] += 1.0;
    }
    let axes =
        Axes { max: [width * BINS as f64, round_up(counts.into_iter().fold(4.0, f64::max))] };
    let bar = |(bin, count): (u32, f64)| {
        let (from, to) = (f64::from(bin) * width, f64::from(bin + 1) * width);
        let [left, top] = axes.place([from, count]);
        let [right, _] = axes.place([to, 0.0]);
        // Even one slow tick must show.
        let height = (PLOT[3] - top).max(2.0);
        format!(
            r#"<rect x="{left:.1}" y="{:.1}" width="{:.1}" height="{height:.1}"><title>{count} from {} to {} ms</title></rect>"#,
            PLOT[3] - height,
            right - left - 1.0,
            number(from),
            number(to)
        )
    };
    let limit = (axes.max[0] >= TICK_MS)
        .then(|| axes.line("limit", [[TICK_MS, 0.0], [TICK_MS, axes.max[1]]]));
    let bars = (0..).zip(counts).filter(|&(_, count)| count > 0.0).map(bar);
    axes.finish("Ticks by length", "ms", &String::from_iter(bars.chain(limit)))
}

pub(super) fn curve(title: &str, across: &str, points: &[[f64; 2]]) -> String {
    let axes = Axes::around(points.iter().map(|&[x, y]| [x, y * 1.15]));
    let dot = |&point: &[f64; 2]| {
        let [x, y] = axes.place(point);
        let anchor = if x > f64::midpoint(PLOT[0], PLOT[2]) { "end" } else { "start" };
        format!(
            r#"<circle cx="{x:.1}" cy="{y:.1}" r="3.5"/><text class="value" x="{x:.1}" y="{:.1}" text-anchor="{anchor}">{}</text>"#,
            y - 8.0,
            number(point[1])
        )
    };
    axes.finish(
        title,
        across,
        &(axes.line("data", points.iter().copied()) + &String::from_iter(points.iter().map(dot))),
    )
}
